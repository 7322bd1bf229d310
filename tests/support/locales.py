"""Locales for tests, compiled into a temporary folder, so that the system need have none."""
import functools

import harness


@functools.cache
def environment(name):
    """The variables that run a program in a locale such as "de_DE"."""
    folder = harness.scratch()
    harness.run([harness.require_tool("localedef"), "-i", name, "-f", "UTF-8", folder / f"{name}.UTF-8"])
    return {"LOCPATH": folder, "LC_ALL": f"{name}.UTF-8"}


def right_to_left():
    """A Hebrew locale with German text. GTK mirrors nothing for a program that has no translation."""
    return {**environment("he_IL"), "LANGUAGE": "he:de"}
