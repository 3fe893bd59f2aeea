"""Debian's nginx on loopback, with TLS, in front of a daemon."""
import http.client
import os
import re
import socket
import ssl
import subprocess

from harness import ROOT, Daemon, wait_until

NAME = "muster.studio.example"
PROGRAM = ROOT / "build/tools/nginx/usr/sbin/nginx"
BUFFER_BYTES = 128 << 10  # else Linux may take a whole download for a client that isn't reading
MAIN = """
    daemon off; pid nginx.pid; {user}
    events {{}}
    http {{
        access_log off;
        client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
        uwsgi_temp_path uwsgi; scgi_temp_path scgi;
        {site}
    }}"""


def documented():
    page = (ROOT / "docs/access.md").read_text()
    [site] = re.findall(r"^```nginx\n(.*?)^```$", page, re.M | re.S)
    return site


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


class Nginx(Daemon):
    """It is asked as a daemon is, with `headers`. Only the site's sockets and paths are changed."""

    def __init__(self, site, daemon, folder, headers=None):
        self.port, self.headers = free_port(), headers or {}
        self.url = f"https://{NAME}:{self.port}"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                        "ec_paramgen_curve:prime256v1", "-nodes", "-subj", f"/CN={NAME}",
                        "-keyout", "key.pem", "-out", "chain.pem"],
                       cwd=folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=folder / "chain.pem")
        for written, here in {"listen 443": f"listen 127.0.0.1:{self.port} sndbuf={BUFFER_BYTES}",
                              "127.0.0.1:7878": f"127.0.0.1:{daemon.port}",
                              "/etc/ssl/muster": str(folder)}.items():
            assert written in site
            site = site.replace(written, here)
        user = "user root;" if os.geteuid() == 0 else ""  # else its workers can't use the folder
        (folder / "nginx.conf").write_text(MAIN.format(user=user, site=site))
        self.process = subprocess.Popen([PROGRAM, "-p", folder, "-c", "nginx.conf", "-e", "stderr"],
                                        stdout=subprocess.PIPE)
        wait_until(lambda: (folder / "nginx.pid").exists() or self.process.poll() is not None)
        assert self.process.returncode is None
        self.connection = self.connect()

    def connect(self):
        connection = http.client.HTTPConnection(NAME, self.port)
        connection.auto_open = False  # which would look the name up
        connection.sock = self.trust.wrap_socket(
            socket.create_connection(("127.0.0.1", self.port), 60), server_hostname=NAME)
        connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
        return connection

    def raw(self, method, path, body=None, headers=None):
        if not self.connection.sock:
            self.connection = self.connect()
        return super().raw(method, path, body, self.headers | (headers or {}))
