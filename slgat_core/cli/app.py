"""slgat app"""

import os
import runpy
import secrets
import socket
import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote

from typer import Option

from slgat_core.errors import InputError

PASSPHRASE = "SLGAT_PASSPHRASE"  # the app is shared if, and only if, this is set


def app(
    shared: Annotated[bool, Option("--shared", help="Serve a class, behind a passphrase.")] = False,
    port: Annotated[int | None, Option(min=1, max=65535, help="By default 8501, or the next free.")] = None,
    address: Annotated[
        str | None,
        Option(help="With --shared: listen on this address only, such as 127.0.0.1 behind a proxy."),
    ] = None,
    url: Annotated[
        str | None,
        Option(help="Behind a proxy: the address that people open, such as https://example.org/lab/."),
    ] = None,
    browser: Annotated[
        bool, Option(help="Open a browser, unless the app is shared or behind a proxy.")
    ] = True,
    plugins: Annotated[
        list[Path] | None,
        Option(metavar="FILE.py", help="Offer this file's models and scores in the pages. May be repeated."),
    ] = None,
) -> None:
    """Start the app."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # as in app.py, which comes too late for NumPy here

    from slgat_core import files
    from slgat_core.api.own_code import load_plugins
    from slgat_core.runs.store import Store

    if address and not shared:
        raise InputError("--address needs --shared: with no passphrase, the app serves this machine only.")
    options: dict[str, object] = {"server.port": port, **(proxy_settings(url) if url else {})}
    options["server.headless"] = "true" if shared or url or not browser else None
    Store()  # if it cannot be opened, say so in one line
    for file in plugins or []:
        load_plugins(file)
    if shared:
        passphrase = os.environ.get(PASSPHRASE) or files.secret("passphrase.txt", _new_passphrase())
        if not passphrase.strip():
            raise InputError(f"The passphrase is empty. Set {PASSPHRASE}, or delete passphrase.txt.")
        os.environ[PASSPHRASE] = passphrase
        options |= {
            "server.address": address or "0.0.0.0",
            "server.allowedHosts": "*",  # nobody gets in without the cookie, under any name
            "browser.serverAddress": address or socket.gethostname(),
        }
        print(f"\n  Passphrase: {passphrase}", flush=True)
    else:
        os.environ.pop(PASSPHRASE, None)
    if url:
        whom = (
            ""
            if shared
            else "\n  There is no passphrase: whoever the proxy lets in can use your runs and graphs."
        )
        print(f"\n  Open: {url}{whom}", flush=True)
    flags = [
        f"--{name}={value}"
        for name, given in options.items()
        for value in (given if isinstance(given, list) else [given])
        if value is not None
    ]
    # `python -m streamlit run`, but in this process, so that whoever stops `slgat` stops the server.
    sys.argv = ["streamlit", "run", str(_script()), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def proxy_settings(url: str) -> dict[str, object]:
    """Streamlit's settings for an app that people open at `url`, which is behind a proxy."""
    from pydantic import HttpUrl, TypeAdapter, ValidationError

    try:
        public = TypeAdapter(HttpUrl).validate_python(url)  # as a browser writes it: no capitals, no port 443
    except ValidationError:
        raise InputError(f"--url takes an address such as https://example.org/lab/, not {url!r}.") from None
    if public.username or public.query or public.fragment or "*" in str(public.host):
        raise InputError("--url takes one host and a path, and nothing else.")
    return {
        "server.allowedHosts": ["localhost", "127.0.0.1", public.host],
        "server.corsAllowedOrigins": [str(public).removesuffix(public.path or "")],
        "server.baseUrlPath": unquote(public.path or "").strip("/"),
    }


def _script() -> Path:
    """Streamlit finds the theme and the safe settings beside the script, in a checkout and in a wheel."""
    root = Path(__file__).resolve().parents[2]
    installed = root / "slgat_ui" / "site" / "app.py"
    return installed if installed.exists() else root / "app.py"


def _new_passphrase() -> str:
    """Three words that can be said aloud, such as bodak-rimuz-tavep: 48 bits."""
    consonants, vowels = "bdfghjkmnprstvz", "aeiou"
    letters = [consonants, vowels, consonants, vowels, consonants]
    return "-".join("".join(map(secrets.choice, letters)) for _ in range(3))
