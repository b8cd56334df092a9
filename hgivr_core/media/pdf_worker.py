"""The child process of `pdf.py`. It is run by path and imports no other module of H-GIVR.

`pdf_worker.py FILE measure MAX_PAGE_COUNT` writes the page sizes to standard output as JSON.
`pdf_worker.py FILE render PAGE_INDEX SCALE` writes one page as a PPM image.
"""

import json
import math
import sys
from typing import Any

DAMAGED_STATUS = 10
ENCRYPTED_STATUS = 11


def main(path: str, command: str, *arguments: str) -> int:
    """Run `command` with `arguments` on the PDF at `path`, and return the exit status."""
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as pdf:
            pdf.init_forms()  # Without it, the values of form fields are not drawn.
            if command == "measure":
                pages = list(map(_measure_page, pdf)) if len(pdf) <= int(arguments[0]) else []
                json.dump({"page_count": len(pdf), "pages": pages}, sys.stdout)
            else:
                bitmap = pdf[int(arguments[0])].render(scale=float(arguments[1]))
                bitmap.to_pil().convert("RGB").save(sys.stdout.buffer, "PPM")
    except pypdfium2.PdfiumError as error:
        encryption_codes = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
        return ENCRYPTED_STATUS if error.err_code in encryption_codes else DAMAGED_STATUS
    return 0


def _measure_page(page: Any) -> dict[str, Any]:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    images = page.get_objects(filter=[FPDF_PAGEOBJ_IMAGE])
    pixel_counts = (math.prod(image.get_px_size()) for image in images)
    return {"size": page.get_size(), "max_image_pixels": max(pixel_counts, default=0)}


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
