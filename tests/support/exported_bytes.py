"""Read everything that an exported file holds, also where it is compressed or encoded."""

import html
import json
import re
from base64 import b64decode
from urllib.parse import unquote
from zipfile import ZipFile

from pypdf import PdfReader


def read_all_bytes(path):
    """Return a file's own bytes, followed by those of whatever is packed in it."""
    raw = path.read_bytes()
    parts = [raw]
    match path.suffix:
        case ".xlsx":
            with ZipFile(path) as book:
                parts += [name.encode() + book.read(name) for name in book.namelist()]
        case ".pdf":
            pdf = PdfReader(path)
            links = [
                str(note.get_object()) for page in pdf.pages for note in page.get("/Annots", ())
            ]
            texts = [page.extract_text() for page in pdf.pages]
            parts += [unquote(text).encode() for text in (str(pdf.metadata), *links, *texts)]
        case ".html" | ".eaf":
            parts.append(unquote(html.unescape(raw.decode())).encode())
            parts += map(b64decode, re.findall(rb"base64,([^\"]+)", raw))
        case ".json":
            parts.append(json.dumps(json.loads(raw), ensure_ascii=False).encode())
    return b"\n".join(parts)
