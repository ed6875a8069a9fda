"""The JVM flags of the tools that Startrail is measured beside."""

import zipfile

import measure

JACOCO = "jacoco"
EMPTY_CALLS = "empty-calls"
EMPTY_ALLOC = "empty-alloc"
EMPTY_LIFETIMES = "empty-lifetimes"
NAMES = (JACOCO, EMPTY_CALLS, EMPTY_ALLOC, EMPTY_LIFETIMES)


def flag(bench: measure.Bench, name: str) -> str:
    if name != JACOCO:
        measure.run(["ninja", "-C", str(measure.BUILD), "empty_callbacks"])
        return f"-agentpath:{measure.BUILD}/libempty_callbacks.so={name.removeprefix('empty-')}"
    with zipfile.ZipFile((measure.BUILD / "java/jacoco_jar.txt").read_text()) as jar:
        agent = jar.extract("jacocoagent.jar", bench.scratch)
    return f"-javaagent:{agent}=destfile={bench.scratch}/jacoco.exec,append=false"
