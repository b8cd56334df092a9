"""Runs the code blocks of a Markdown page as a reader would, with a scripted model."""

import json
import re
import runpy
import shlex
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import gradio_client
import pytest
import typer
from markdown_it import MarkdownIt
from typer.main import get_command
from typer.testing import CliRunner

from hgivr_core.cli import app
from hgivr_core.engine.prompt_template import PROMPTS
from hgivr_core.models import BACKENDS, MODEL_CACHE
from scripts.generate_docs import import_prompt_modules
from tests.fake_server import FakeServer
from tests.scripted_model import ScriptedModel
from tests.scripted_tools import register_scripted_tools
from tests.web.conftest import start_app

ROOT = Path(__file__).parents[1]
SITE_URL = "http://127.0.0.1:7860"
UNEXECUTED_LANGUAGES = {"text", "mermaid"}
EXTERNAL_PROGRAMS = {"docker", "vllm"}
FILE_NAME_BEFORE_BLOCK = re.compile(r"`([\w-]+\.(?:py|csv|toml))`:$")


class CodeBlock(NamedTuple):
    language: str
    code: str
    file_name: str | None
    """The file to save the block as, if the sentence before it ends with one."""


def read_code_blocks(page):
    blocks, paragraph = [], ""
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if token.type == "inline":
            paragraph = token.content
        elif token.type == "fence":
            match = FILE_NAME_BEFORE_BLOCK.search(paragraph)
            blocks.append(CodeBlock(token.info, token.content, match and match[1]))
            paragraph = ""
    return blocks


def split_commands(code):
    return [shlex.split(line, comments=True) for line in code.replace("\\\n", "").splitlines()]


def create_scripted_model(*_):
    return ScriptedModel(default="The answer is B.")


class ExampleRunner:
    """`namespace` holds the Python blocks' variables, and `outputs` each command's stdout."""

    def __init__(self, exit_stack):
        self.namespace, self.outputs, self.served_settings = {}, [], []
        self._exit_stack = exit_stack

    def run_page(self, page):
        for block in read_code_blocks(page):
            self.run_block(block)

    def run_block(self, block):
        if block.file_name:
            Path(block.file_name).write_text(block.code, encoding="utf-8")
        elif block.language == "python":
            exec(block.code, self.namespace)
        elif block.language == "json":
            json.loads(block.code)
        elif block.language == "sh":
            for command in split_commands(block.code):
                self.run_command(command)
        else:
            assert block.language in UNEXECUTED_LANGUAGES, f"Cannot run {block.language!r}."

    def run_command(self, command):
        """Run `hgivr` and a page's own tests. Check what can be checked of any slower command."""
        match [command[0].removeprefix(".venv/bin/"), *command[1:]]:
            case ["hgivr", *arguments]:
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert result.exit_code == 0, (command, result.output)
                self.outputs.append(result.stdout)
            case ["python", "-m", "pytest", file_name]:
                members = runpy.run_path(file_name)
                [test] = [member for name, member in members.items() if name.startswith("test_")]
                test()
            case ["python", "-m", module_name, *arguments]:
                benchmark = typer.Typer()
                benchmark.command()(import_module(module_name).main)
                get_command(benchmark).make_context(module_name, arguments)
            case ["pytest", "-m", marker]:
                assert f'"{marker}: ' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text(encoding="utf-8")
            case [program, *_]:
                assert program in EXTERNAL_PROGRAMS, f"Cannot run {command}."

    def start_site(self):
        """Start `app.py` on a free port, with the fake server as its model, and return its URL."""
        server = FakeServer()
        self._exit_stack.callback(server.close)
        directory = self._exit_stack.enter_context(tempfile.TemporaryDirectory())
        site = start_app(directory, HGIVR_MODELS="openai:fake", HGIVR_BASE_URL=server.url)
        return self._exit_stack.enter_context(site)


@contextmanager
def create_example_runner(directory):
    """Yield a runner that works in `directory`, where every model name loads a scripted model."""
    (directory / "assets").symlink_to(ROOT / "assets")
    with ExitStack() as exit_stack:
        patch = exit_stack.enter_context(pytest.MonkeyPatch.context())
        runner = ExampleRunner(exit_stack)
        client_class = gradio_client.Client

        def create_client(url):
            assert url == SITE_URL
            client = client_class(runner.start_site(), verbose=False)
            exit_stack.callback(client.close)
            return client

        def record_settings(settings, **_):
            runner.served_settings.append(settings)

        patch.chdir(directory)
        patch.setattr(sys, "path", [str(directory), *sys.path])
        patch.setattr(gradio_client, "Client", create_client)
        patch.setattr("hgivr_core.web.serve", record_settings)
        patch.setattr("hgivr_core.models.local.loading.load_local_model", create_scripted_model)
        # Replacing the tables also discards any backend or prompt that an example registers.
        patch.setattr(BACKENDS, "_registered", dict.fromkeys(BACKENDS, create_scripted_model))
        import_prompt_modules()
        patch.setattr(PROMPTS, "_registered", dict(PROMPTS))
        exit_stack.enter_context(register_scripted_tools(detect=()))
        MODEL_CACHE.clear()
        exit_stack.callback(MODEL_CACHE.clear)
        yield runner
