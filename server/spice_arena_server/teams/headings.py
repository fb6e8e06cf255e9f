"""Recognising the header of a roster."""

import re
import unicodedata
from dataclasses import dataclass

from spice_arena.errors import FormatError
from spice_arena_server.teams.sheets import Row

# The usual headings, best first, as ``plain`` leaves them.
_HEADINGS = {
    "team": "team teamname teams equipe nomdequipe nomdelequipe equipo squadra binome pair "
    "teamnumber teamno teamid projectgroup groupname group groups groupnumber groupno groupe "
    "gruppe grupo gruppo groep",
    "name": "fullname studentname student students name names nomcomplet nomprenom prenomnom "
    "nometprenom etudiant etudiante etudiants eleve eleves nom noms nombrecompleto nombre nome "
    "naam alumno estudiante participant participants member members membre displayname "
    "名前 氏名 姓名",
    "first": "firstname firstnames first givenname givennames forename prenom prenoms vorname "
    "voornaam",
    "last": "lastname last surname familyname nomdefamille nachname familienname apellido "
    "apellidos cognome achternaam sobrenome",
    "email": "email emailaddress studentemail mail courriel adressedecourriel adresseemail "
    "adressemail emailadresse correo correoelectronico",
    "number": "studentnumber studentid studentno idnumber sisuserid orgdefinedid numeroetudiant "
    "numerodetudiant noetudiant netudiant numerodidentification matricule matrikelnummer "
    "matricula matricola studentnummer id number numero",
}
_NAMING = {"team", "name", "first", "last"}
_ROLES = {
    heading: (role, rank)
    for role, headings in _HEADINGS.items()
    for rank, heading in enumerate(headings.split())
}


@dataclass(frozen=True)
class Header:
    row: Row
    # The column of each role that has one.
    columns: dict[str, int]

    @property
    def name_columns(self) -> list[int]:
        """The columns that make up a student's name, in the order to read them."""
        first, last, name = (self.columns.get(role) for role in ("first", "last", "name"))
        # Beside one half of a name, "Name" is the other half: Vorname and Name, Name and Surname.
        parts = [name if first is None else first, name if last is None else last]
        return list(dict.fromkeys(part for part in parts if part is not None))

    def describe(self) -> str:
        """Say which columns were read as what."""
        found = {"students": self.name_columns} | {
            what: [self.columns[role]]
            for role, what in (("team", "teams"), ("email", "emails"), ("number", "numbers"))
            if role in self.columns
        }
        return ", ".join(
            f"{what} from " + " and ".join(f"“{self.row.cells[i]}”" for i in columns)
            for what, columns in found.items()
            if columns
        )

    def check(self, name: str) -> None:
        """Refuse a header such as Team, Member 1, Member 2, whose students would be lost."""
        used = [plain(self.row.cells[column]) for column in self.columns.values()]
        for column, cell in enumerate(self.row.cells):
            stem = plain(cell).rstrip("0123456789")
            numbered = stem != plain(cell) and _ROLES.get(stem, ("",))[0] == "name"
            if column not in self.columns.values() and (numbered or plain(cell) in used):
                raise FormatError(
                    f"{name}, row {self.row.number}: it is not clear what the column {cell!r} "
                    "holds; give each student a row, under one column Name and one column Team"
                )


def plain(heading: str) -> str:
    """Drop case, accents, punctuation and any remark in brackets."""
    bare = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", heading[:100])
    return re.sub(r"[\W_]|[º°]", "", unicodedata.normalize("NFKD", bare).casefold())


def as_header(row: Row) -> Header | None:
    """Read a row as a header, if it has a heading for students or teams."""
    known = [(_ROLES[key], i) for i, cell in enumerate(row.cells) if (key := plain(cell)) in _ROLES]
    columns = {role: column for (role, _), column in sorted(known, reverse=True)}
    return Header(row, columns) if columns.keys() & _NAMING else None
