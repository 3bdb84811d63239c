"""Scratch git repositories, and the programs that the integrations are tested with."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.books import approvals, write_gate

WOMEN_APPROVED = {"pass": 600, "fail": 300, "inconclusive": 500}


def program(name):
    """CI must have every tool, or its tests would be checks that cannot fail."""
    if path := shutil.which(name):
        return path
    if os.environ.get("CI") == "true":
        pytest.fail(f"{name} is not installed")
    pytest.skip(f"{name} is not installed")


def run(*command, code=0, **options):
    """What it prints, on both streams."""
    ran = subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert ran.returncode == code, ran.stdout
    return ran.stdout


def git(*arguments, **options):
    settings = ("user.name=Test", "user.email=test@example.com", "protocol.file.allow=always")
    flags = [part for setting in settings for part in ("-c", setting)]
    return run(program("git"), *flags, *arguments, **options)


def commit(folder="."):
    """Commits everything, in a new repository if there is none."""
    for step in (["init"], ["add", "--all"], ["commit", "--allow-empty", "--message=Change"]):
        git(*step, cwd=folder)


def book(verdict):
    return approvals({"m": (600, 1000), "f": (WOMEN_APPROVED[verdict], 1000)})


def gate_in(folder, verdict="pass", /, **sections):
    """A folder with a book and a policy that give the verdict."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    return write_gate(Path(folder), book(verdict), **sections)


def write_yaml(path, **content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(yaml.safe_dump({"fairgate": 1, **content}, sort_keys=False))


def edit(path, old, new):
    text = Path(path).read_text()
    assert old in text
    Path(path).write_text(text.replace(old, new))
