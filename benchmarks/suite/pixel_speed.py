"""Finding a label on a 1920x1080 screen beside RapidOCR reading it, in turns."""

import tempfile
import time
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import median

from client import Server, whole_process
from readers import rapid_engine
from stage import OFF_THE_BUS, Stage, output, until_still

ROUNDS = 7
LABEL = "Sans Regular"


def main() -> None:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Stage(Path(folder), Random(1)) as stage,
    ):
        stage.start(["gtk3-widget-factory"], OFF_THE_BUS)
        window, screen = stage.window("gtk3-widget-factory"), f"{folder}/screen.png"
        output("xdotool", "windowmove", window, 0, 0, "windowsize", window, 1920, 1080)
        until_still(window)
        output("import", "-window", window, f"png24:{screen}")
        server, runs = stage.enter_context(Server()), defaultdict(list)
        server.call("validate_element", selector=LABEL, window_id=window)
        rapid_engine()(screen)
        for number in range(ROUNDS):
            began = time.perf_counter()
            assert rapid_engine()(screen).txts
            runs["peer"].append((time.perf_counter() - began) * 1000)
            time.sleep(0.5)  # ONNX Runtime's threads go on spinning for a while.
            reply, ms, megabytes = whole_process("find", LABEL, "--image", screen)
            assert reply["ok"], reply
            runs["process"].append(ms)
            runs["memory"].append(megabytes)
            reply, ms, megabytes = whole_process("snapshot", "--image", screen)
            assert any(it["role"] == "checkbox" for it in reply["elements"]), reply
            runs["snapshot"].append(ms)
            runs["snapshot's memory"].append(megabytes)
            # The small change: one more digit in the field that has the focus.
            output("xdotool", "type", number)
            time.sleep(0.2)
            reply, ms = server.call("validate_element", selector=LABEL, window_id=window)
            assert reply["ok"], reply
            runs["again"].append(ms)
        print(output("identify", "-format", "The screen is %wx%h.", screen))
    peer, process, again, memory = (
        median(runs[it]) for it in ("peer", "process", "again", "memory")
    )
    print(f"RapidOCR, loaded and warm: {peer:.0f} ms")
    print(f"waypost find, whole process: {process:.0f} ms ({peer / process:.1f}x), {memory:.0f} MB")
    snapshot, memory = median(runs["snapshot"]), median(runs["snapshot's memory"])
    print(f"waypost snapshot: {snapshot:.0f} ms ({peer / snapshot:.1f}x), {memory:.0f} MB")
    print(f"A server's second look: {again:.1f} ms, {process / again:.1f} times as fast again")


if __name__ == "__main__":
    main()
