import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.constants import HF_HUB_CACHE

from semantic import SemanticError
from semantic.matching.embeddings import open_model
from tests.support import need

TEXTS = ["ocr", "Read the text of a scanned page.", "größe in °C", "", "ocr", "a long text " * 400]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SEMANTIC_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def python(code, **environment):
    command = [sys.executable, "-c", f"from semantic.matching.embeddings import open_model\n{code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def test_rows_are_unit_vectors_in_the_order_of_the_texts(cache):
    model = open_model()
    vectors = model.embed(TEXTS)
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert np.allclose(vectors, [model.embed_unsaved([text])[0] for text in TEXTS], atol=1e-5)


def test_like_meanings_are_near():
    car, automobile, banana = open_model().embed(["car", "automobile", "banana"])
    assert car @ automobile > 0.8 > 0.5 > car @ banana


def test_no_texts_and_broken_text():
    assert open_model().embed([]).shape == (0, 384)
    assert open_model().embed(["half \ud800 a pair"]).shape == (1, 384)


def test_progress_ends_at_the_total(cache):
    heard = []
    open_model().embed([str(number) for number in range(600)], lambda *step: heard.append(step))
    assert heard == [(512, 600), (600, 600)]


def test_a_second_run_reads_the_cache(cache, monkeypatch):
    model = open_model()
    first = model.embed(TEXTS)
    monkeypatch.setattr(model, "_encoder", None)
    assert np.array_equal(model.embed(TEXTS), first)


def test_text_from_a_message_leaves_no_trace(cache):
    open_model().embed_unsaved(["my secret"])
    assert not cache.exists()


def test_threads_and_processes_share_the_cache(cache, caplog):
    texts = [f"field {number}" for number in range(40)]
    with ThreadPoolExecutor(5) as pool:
        other = pool.submit(python, f"open_model().embed({texts})")
        results = list(pool.map(lambda _: open_model().embed(texts), range(4)))
    assert all(np.allclose(result, results[0], atol=1e-5) for result in results)
    assert (other.result().returncode, other.result().stderr, caplog.text) == (0, "", "")


def test_a_damaged_cache_costs_a_warning_and_no_result(cache, caplog):
    expected = open_model().embed(TEXTS)
    (file,) = cache.iterdir()
    file.write_bytes(b"no database" * 100)
    assert np.allclose(open_model().embed(TEXTS), expected, atol=1e-5)
    assert str(file) in caplog.text


def test_a_downloaded_model_starts_with_no_network_call():
    open_model()
    watch = "import sys; sys.addaudithook(lambda event, _: event in ('socket.connect', 'socket.getaddrinfo') and 1 / 0)"
    assert python(f"{watch}\nprint(open_model().dimensions)").stdout == "384\n"


def test_onnxruntime_keeps_no_telemetry(tmp_path, monkeypatch):
    open_model()
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    places = {"HF_HUB_CACHE": HF_HUB_CACHE, "HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    assert python("print(open_model().dimensions)", **places).stdout == "384\n"
    assert not list(tmp_path.rglob(".onnxruntime"))


def test_a_model_that_cannot_be_had_names_the_ways_out(tmp_path):
    error = python("open_model()", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path)).stderr.splitlines()[-1]
    assert all(words in error for words in ("SemanticError", "local folder", "model=None", "--lexical"))


def test_a_local_folder_gives_the_same_vectors():
    expected = open_model().embed(TEXTS)
    folder = Path(try_to_load_from_cache("Xenova/all-MiniLM-L6-v2", "tokenizer.json")).parent
    assert np.allclose(open_model(folder).embed(TEXTS), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("files", "cause"), [(None, "no such folder"), ([], "neither"), (["model.onnx", "tokenizer.json"], "model.onnx")]
)
def test_a_folder_without_a_model_is_refused(tmp_path, files, cause):
    folder = tmp_path / "model"
    if files is not None:
        folder.mkdir()
        for name in files:
            (folder / name).write_text("cut off")
    with pytest.raises(SemanticError, match=cause) as raised:
        open_model(folder)
    assert raised.value.code == "model-unavailable"


def test_both_back_ends_give_the_same_vectors(cache):
    need(find_spec("sentence_transformers"), "the sentence-transformers extra")
    theirs = open_model("sentence-transformers/all-MiniLM-L6-v2").embed(TEXTS)
    assert np.allclose(open_model().embed(TEXTS), theirs, atol=1e-4)
