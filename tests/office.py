"""Starts LibreOffice with a profile of its own, and asks it what its document holds."""

import subprocess

from browsers import free_port, listening
from harness import PATIENCE, SYSTEM_PYTHON, until

SETTINGS = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc">
<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>"""
QUESTION = """
import os, sys, uno
local = uno.getComponentContext()
resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
address = f"uno:socket,host=127.0.0.1,port={sys.argv[1]};urp;StarOffice.ComponentContext"
context = resolver.resolve(address)
document = context.ServiceManager.createInstance("com.sun.star.frame.Desktop").CurrentComponent
print(eval(sys.argv[2]), end="", flush=True)
os._exit(0)  # Python's usual shutdown races with UNO's threads, and now and then crashes.
"""


def start(launch, folder, what, title, scale="1"):
    """The app, whose `ask` evaluates Python about `document` over UNO."""
    (folder / "profile" / "user").mkdir(parents=True)
    (folder / "profile" / "user" / "registrymodifications.xcu").write_text(SETTINGS)
    port = free_port()
    command = ["soffice", f"-env:UserInstallation=file://{folder}/profile", what, "--norestore"]
    command += ["--nologo", f"--accept=socket,host=127.0.0.1,port={port};urp;"]
    app = launch(command, title, {"SAL_USE_VCLPLUGIN": "gtk3", "GDK_SCALE": scale})

    def ask(expression):
        until(lambda: listening(port), "LibreOffice's port")
        question = [SYSTEM_PYTHON, "-c", QUESTION, str(port), expression]
        return subprocess.check_output(question, text=True, timeout=PATIENCE)

    app.ask = ask
    return app
