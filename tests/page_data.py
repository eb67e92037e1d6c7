"""Read what report.html holds, most of which is deflated."""

import re
import zlib
from base64 import b64decode


def page_text(results):
    """The page and the files beside it, followed by all that their packs hold."""
    files = [results / "report.html", *sorted(results.glob("report-files/*"))]
    text = "".join(path.read_text(encoding="utf-8") for path in files)
    packs = re.findall(r'(?:<template id="pack-\w+">|\.pack = )"([^"]*)"', text)
    return text + "".join(zlib.decompress(b64decode(pack)).decode() for pack in packs)
