"""A loopback server with the part of the Hugging Face Hub's API that `datasets` calls."""

import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

_ROUTE = re.compile(
    r"(?:/api)?/datasets/(?P<repository>[^/]+/[^/]+)"
    r"(?:/(?P<action>resolve|revision|tree|paths-info)/(?P<revision>[^/]+)/?(?P<path>.*))?"
)


def hash_bytes(data):
    return hashlib.sha1(data).hexdigest()


class FakeHub(ThreadingHTTPServer):
    """Serves `root/OWNER/NAME/main` and `root/OWNER/NAME/parquet` as two revisions."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root = root
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.downloaded_paths = []


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        url = urlsplit(self.path)
        route = _ROUTE.fullmatch(url.path)
        if not route or not (self.server.root / route["repository"]).is_dir():
            return self.send_body(b"", 404, {"X-Error-Code": "RepoNotFound"})
        revision = unquote(route["revision"] or "main")
        is_parquet = revision in {"refs/convert/parquet", hash_bytes(b"parquet")}
        root = self.server.root / route["repository"] / ("parquet" if is_parquet else "main")
        path = root / unquote(route["path"] or "")
        commit = hash_bytes(root.name.encode())
        headers = {"X-Repo-Commit": commit}
        if not path.exists():
            return self.send_body(b"", 404, headers | {"X-Error-Code": "EntryNotFound"})
        if route["action"] == "resolve":
            if self.command == "GET":
                self.server.downloaded_paths.append(path.relative_to(root).as_posix())
            data = path.read_bytes()
            return self.send_body(data, 200, headers | {"ETag": f'"{hash_bytes(data)}"'})
        if route["action"] == "tree":
            paths = path.rglob("*") if "recursive=true" in url.query.lower() else path.iterdir()
            result = [describe_path(child, root) for child in paths]
        elif route["action"] == "paths-info":
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            paths = (root / name for name in form["paths"])
            result = [describe_path(child, root) for child in paths if child.exists()]
        else:
            result = {"id": route["repository"], "sha": commit}
        return self.send_body(json.dumps(result).encode(), 200, headers)

    do_GET = do_HEAD = do_POST = handle_request  # noqa: N815

    def send_body(self, body, status, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def describe_path(path, root):
    data = b"" if path.is_dir() else path.read_bytes()
    return {
        "type": "directory" if path.is_dir() else "file",
        "path": path.relative_to(root).as_posix(),
        "size": len(data),
        "oid": hash_bytes(data),
    }
