"""SPEC: a built-in name, ``file.py:name``, ``package.module:name`` or ``cmd:PROGRAM``."""

import ast
import copy
import hashlib
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial, reduce
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from spice_arena.blame import users_code
from spice_arena.errors import ModelError
from spice_arena.models.program import Program
from spice_arena.models.ranker import needs_training
from spice_arena.players import player_class

PROGRAM = "cmd:"
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def load_model(spec: str, params: Mapping[str, object] | None = None) -> Any:
    """Make the model that ``spec`` names. Each call gives a new one, not yet fitted."""
    settings: dict[str, Any] = dict(params or {})
    if spec.startswith(PROGRAM):
        return Program(spec.removeprefix(PROGRAM), **settings)
    if spec.lower().endswith(".py"):
        raise ModelError(f"say which function, class or object of the file to use: {spec}:NAME")
    if ":" not in spec and re.search(r"[\s./\\]", spec):
        raise ModelError(
            f"{spec!r} is not a built-in player. Name Python code as FILE.py:NAME or MODULE:NAME, "
            'and a program by its command, as in "cmd:Rscript model.R"'
        )
    if ":" not in spec:
        return configure(player_class(spec), settings, spec)

    source, _, name = spec.rpartition(":")
    is_file = source.lower().endswith(".py")
    module = _run_file(Path(source).expanduser()) if is_file else _import(source, spec)
    try:
        found = reduce(getattr, name.split("."), module)
    except AttributeError:
        defined = ", ".join(_defined_in(module)) or "no function or class"
        raise ModelError(f"{source} has no {name!r}; it defines {defined}") from None
    shared = not is_file and not isinstance(found, type) and needs_training(found)
    return configure(copy_of(found) if shared else found, settings, spec)


def configure(model: Any, params: Mapping[str, object], name: str) -> Any:
    """Apply parameters: to a class's constructor, a function's keywords, an object's attributes."""
    if isinstance(model, type):
        _check_params(model, (), params, name)
        with users_code():
            return model(**params)
    if not params:
        return model
    if inspect.isroutine(model) or isinstance(model, partial):
        _check_params(model, ([],), params, name)
        return partial(model, **params)
    for key, value in params.items():
        if not hasattr(model, key):
            raise _unknown(name, key, getattr(model, "__dict__", ()))
        setattr(model, key, value)
    return model


def copy_of(model: Any) -> Any:
    """Copy a model, so that fitting it to one problem leaves it free for another."""
    try:
        return copy.deepcopy(model)
    except (TypeError, RuntimeError, copy.Error) as error:
        raise ModelError(
            f"each problem needs its own {type(model).__name__}, which cannot be copied "
            f"({error}); give the class instead of an object"
        ) from error


def parse_params(pairs: Iterable[str]) -> dict[str, object]:
    """Read ``KEY=VALUE`` words. A value is a Python literal, true, false or none, or else text."""
    params: dict[str, object] = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        key = key.strip().replace("-", "_")
        if not equals or not key.isidentifier():
            raise ModelError(f"{pair!r} is not a parameter; write it as KEY=VALUE, like seed=3")
        try:
            params[key] = ast.literal_eval(text)
        except (SyntaxError, TypeError, ValueError):
            params[key] = _WORDS.get(text.lower(), text)
    return params


def _check_params(
    target: Callable[..., object],
    first: tuple[object, ...],
    params: Mapping[str, object],
    name: str,
) -> None:
    try:
        signature = inspect.signature(target)
    except ValueError:
        return  # Compiled classes may have no signature.
    known = list(signature.parameters.values())[len(first) :]
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in known):
        for key in params.keys() - {parameter.name for parameter in known}:
            raise _unknown(name, key, (parameter.name for parameter in known))
    try:
        signature.bind(*first, **params)
    except TypeError as error:
        raise ModelError(f"{name} is {error}; give it as a parameter, KEY=VALUE") from None


def _unknown(name: str, key: str, known: Iterable[str]) -> ModelError:
    listed = ", ".join(word for word in known if not word.startswith("_")) or "none"
    return ModelError(f"{name} has no parameter {key!r}; it takes {listed}")


def _run_file(path: Path) -> ModuleType:
    """Run the file anew, so that an edit shows at once, with its neighbours importable."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from error
    path = path.resolve()
    _search_first(path.parent)
    module = ModuleType(_module_name(path))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with users_code():
        exec(compile(source, path, "exec"), vars(module))
    return module


def _module_name(path: Path) -> str:
    """Use the name that pickles know the file by, unless that would hide another module."""
    if path.stem in sys.modules:
        origin = getattr(sys.modules[path.stem], "__file__", None)
    else:
        found = find_spec(path.stem) if path.stem.isidentifier() else None
        origin = found.origin if found else None
    if origin == str(path):
        return path.stem
    return "spice_model_" + hashlib.sha256(bytes(path)).hexdigest()[:12]


def _import(name: str, spec: str) -> ModuleType:
    if not all(part.isidentifier() for part in name.split(".")):
        raise ModelError(
            f"{spec} is not a model: write a built-in name, file.py:NAME, package.module:NAME "
            "or cmd:PROGRAM"
        )
    _search_first(Path.cwd())
    with users_code():
        try:
            return import_module(name)
        except ModuleNotFoundError as error:
            if not f"{name}.".startswith(f"{error.name}."):
                raise
    raise ModelError(f"there is no module {name}, installed or in this folder")


def _search_first(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _defined_in(module: ModuleType) -> list[str]:
    return [
        name
        for name, value in vars(module).items()
        if not name.startswith("_")
        and callable(value)
        and (
            getattr(value, "__module__", None) == module.__name__
            or not hasattr(value, "__qualname__")
        )
    ]
