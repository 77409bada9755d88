"""The rows that are measured on recordings."""

import contextlib
import json
import math
import resource
import subprocess
import sys

import cv2
import psutil

from benchmarks.watching import corpus, peers, scoring, scripts, stories
from benchmarks.watching.recordings import looped, recorded
from screenlore.testing import ScriptedModel
from screenlore.verbs.watch import watch


def transients(options):
    total, tally, extra = 0, {"screenlore": 0, "a screenshot each second": 0, "PySceneDetect": 0}, 0
    for script, encoding in corpus.toasts(options.first, options.count or 10):
        path, toasts = recorded(script, encoding, options.cache), script.of_kind("toast")
        events = list(watch(path))
        total += len(toasts)
        for toast in toasts:
            hits = sum(scoring.caught(toast, [event]) for event in events)
            tally["screenlore"] += hits > 0
            extra += hits > 1
            if not hits:
                print(f"missed in {path.name}: {toast}", flush=True)
        if options.peers:
            tally["a screenshot each second"] += _read_at(path, range(math.ceil(script.seconds)), toasts)
            tally["PySceneDetect"] += _read_at(path, peers.scene_cuts(path), toasts)
    for name, hits in list(tally.items())[: None if options.peers else 1]:
        print(f"{name}: {hits} of {total} ({hits / total:.1%})")
    print(f"reported more than once by screenlore: {extra}")


def _read_at(path, times, toasts):
    seen = set()
    for moment, picture in peers.frames_at(path, times):
        for toast in toasts:
            showing = toast["start"] <= moment <= toast["start"] + toast["seconds"]
            if showing and scoring.has_line(peers.text_near(picture, toast), toast["text"]):
                seen.add(toast["text"])
    return len(seen)


def idle(options):
    ours = thaws = seconds = 0
    for script, encoding in corpus.idle(options.first, options.count or 10):
        path = recorded(script, encoding, options.cache)
        for event in watch(path, text=False):
            print(f"false in {path.name}: {event.to_json()}", flush=True)
            ours += 1
        thaws += peers.thaws(path, 0.3) if options.peers else 0
        seconds += script.seconds
    print(
        f"false events in {seconds / 60:g} minutes: screenlore {ours}"
        + f", freezedetect {thaws}" * options.peers
    )


def painted(options):
    print("story | events found | false events")
    for tell in (tell for tell in stories.STORIES if options.only in tell.__name__):
        needed = missed = false = 0
        for seed in range(options.first, options.first + (options.count or 14)):
            story, path = stories.painted(tell, seed, options.cache)
            events = list(watch(path, text=any(item.text for item in story.due)))
            missing, extra = scoring.against(story.due, events)
            for item in missing:
                print(f"  missed in {path.name}: {item.kind} {item.start:.2f} to {item.end:.2f} {item.text}")
            for event in extra:
                print(f"  false in {path.name}: {event.kind} {event.start:.2f} to {event.end:.2f}", end=" ")
                print(*map(round, event.box), repr(event.text)[:40])
            needed += sum(item.needed for item in story.due)
            missed, false = missed + len(missing), false + len(extra)
        print(f"{tell.__name__} | {needed - missed} of {needed} | {false}", flush=True)


def cpu(options):
    cv2.setNumThreads(1)  # as the command line sets it; PySceneDetect gains by it too
    print("recording | frames decoded | screenlore | --no-skip | bare decode | PySceneDetect | same events")
    for name, (script, encoding) in corpus.timed(options.first).items():
        if options.only in name:
            _cpu_row(name, recorded(script, encoding, options.cache), options)


def _cpu_row(name, path, options):
    watching = watch(path, text=False)
    same = list(watching) == list(watch(path, text=False, skip=False))
    ours, whole = (
        scoring.cpu_seconds(lambda skip=skip: list(watch(path, text=False, skip=skip))) for skip in (1, 0)
    )
    bare = scoring.cpu_seconds(lambda: peers.bare_decode(path))
    scenes = scoring.cpu_seconds(lambda: peers.scene_cuts(path), 1) if options.peers else math.nan
    print(
        f"{name} | {watching.frames[0]} of {watching.frames[1]} | {ours:.2f} s | {whole:.2f} s | "
        f"{bare:.2f} s ({ours / bare:.2f}x) | {scenes:.2f} s ({ours / scenes:.2f}x) | {same}",
        flush=True,
    )


def tokens(options):
    """The model is scripted: this counts what is sent, and says nothing of what a model makes of it."""
    sent = uniform = cues = noticed = 0
    for script, encoding in corpus.desk_work(options.first, options.count or 2):
        path = recorded(script, encoding, options.cache)
        watching = watch(path, describe=True, model=ScriptedModel(lambda request: "Seen."))
        events = list(watching)
        sent, uniform = sent + watching.tokens.sent, uniform + watching.tokens.uniform
        cues += len(script.cues)
        noticed += sum(scoring.noticed(cue, events) for cue in script.cues)
    print(f"visual tokens: {sent:,} against {uniform:,} at 2 frames a second, {1 - sent / uniform:.1%} saved")
    print(f"scripted happenings with an event: {noticed} of {cues}")


def memory(options):
    path = looped(
        recorded(scripts.work("desk", options.first, 60, 10), "x264", options.cache), 3600 + 1, options.every
    )
    command = [sys.executable, "-m", "screenlore", "watch", str(path), "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        process = psutil.Process(child.pid)
        peaks = [0] * 6
        for line in child.stdout:
            sixth = min(int(json.loads(line)["start"] // 600), 5)
            with contextlib.suppress(psutil.Error):
                peaks[sixth] = max(peaks[sixth], process.memory_info().rss)
    print("resident MB, with text, in each ten minutes:", [round(peak / 1e6) for peak in peaks])
    print(f"peak: {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e3:.0f} MB")
