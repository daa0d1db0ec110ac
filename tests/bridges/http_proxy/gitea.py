"""A real Gitea on a loopback port, which calls nobody."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.serving import client_of, eventually
from tests.support import need

OWNER = "acme"
# By default it listens on every address, offers SSH, checks for updates and looks up avatars.
SETTINGS = """
RUN_USER = {user}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[actions]
ENABLED = false
[mirror]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[log]
LEVEL = Warn
"""


@contextmanager
def running_gitea():
    """Gives its URL, and a token of the user `OWNER`."""
    need(program := shutil.which("gitea"), "Gitea, as from `micromamba create -p DIR -c conda-forge gitea`")
    program = Path(program).resolve()
    # Gitea refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        name, settings = user or getpass.getuser(), Path(folder, "app.ini")
        settings.write_text(SETTINGS.format(user=name, port=port))
        for path in (folder, settings) if user else ():
            shutil.chown(path, user)
        command = [program, "--work-path", folder, "--config", settings]
        environment = {"HOME": folder, "USER": name, "PATH": f"{program.parent}{os.pathsep}{os.defpath}"}
        options = {"user": user, "cwd": folder, "env": environment}

        def run(*arguments):
            return subprocess.run([*command, *arguments], check=True, stdout=subprocess.PIPE, text=True, **options)

        run("migrate")
        account = ["--username", OWNER, "--email", "acme@example.org", "--random-password"]
        run("admin", "user", "create", *account, "--must-change-password=false")
        token = run("admin", "user", "generate-access-token", "--username", OWNER, "--scopes", "all", "--raw").stdout
        with subprocess.Popen([*command, "web"], **options) as server:
            try:
                url = f"http://127.0.0.1:{port}"
                eventually(lambda: server.poll() is not None or _is_up(url), 120)
                assert server.poll() is None, "Gitea did not start"
                yield url, token.split()[-1]
            finally:
                server.kill()


def _is_up(url):
    with suppress(httpx.TransportError), client_of(url) as client:
        return client.get("/api/healthz").is_success
    return False
