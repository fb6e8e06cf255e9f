"""QR codes as inline SVG."""

from functools import lru_cache

from markupsafe import Markup


@lru_cache(maxsize=16)
def qr_code(text: str) -> Markup:
    """Draw dark on white in either theme, since some cameras read nothing else."""
    import segno

    drawing = segno.make_qr(text, error="m").svg_inline(
        omitsize=True, border=3, light="#fff", svgclass="qr", title=f"QR code of {text}"
    )
    return Markup(drawing)
