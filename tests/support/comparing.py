"""Recordings with known differences, for the tests of comparisons."""
import exporting

BEFORE = {"main;parse;lex": 2000, "main;parse": 1000, "main;draw": 3000, "main;cache": 350, "main;log": 5}
AFTER = {"main;parse;lex": 2400, "main;parse": 1010, "main;draw": 2980, "main;index": 300, "main;log": 9}


def write(folder, name, counts, period=10**6):
    """folder/NAME/NAME.data, with so many samples of each stack."""
    (folder / name).mkdir()
    samples = [(stack.split(";"), period) for stack, n in counts.items() for _ in range(n)]
    return exporting.write_recording(folder / name, samples).rename(folder / name / f"{name}.data")


def runs(folder, name, counts):
    """Three recordings that differ as little as those of a quiet machine."""
    return [write(folder, f"{name}{i}", {**counts, "main": i + 1}) for i in range(3)]
