import pytest

from spice_arena.text import decode


@pytest.mark.parametrize("text", ["Léa\r\nZoë\r\n", "Équipe\n", "Müller;Öz\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_a_very_short_file_is_read_in_its_own_encoding(text, encoding):
    assert decode(text.encode(encoding), "f") == text


def test_a_control_character_does_not_make_a_file_chinese():
    assert decode(b"Name\nA\x1b[31m\n", "f") == "Name\nA\x1b[31m\n"
