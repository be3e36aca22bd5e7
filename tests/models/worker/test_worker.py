import copy
import gc
import hashlib
import io
import json
import pickle
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import torch

from tests.models.misbehaving import LeavesAMarker, Moody
from tests.models.samples import DEMOS, ROOT, opened, small_network, upload, written
from trepan_core import limits
from trepan_core.errors import FixableError, ModelError
from trepan_core.models import load_model
from trepan_core.models.worker import replies


def tell(model, order):
    return model.predict(np.array([[order, 1], [order, -1]])).tolist()


def process_of(model):
    return psutil.Process(tell(model, Moody.REPORT_PID)[0])


def wait_until(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


def has_ended(process):
    try:
        # The main thread shows as a zombie a moment before the others have gone.
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def moody():
    with load_model(upload(pickle.dumps(Moody())), trust=True) as model:
        yield model


@pytest.mark.parametrize("save", [pickle.dumps, lambda thing: written(torch.save, thing)])
def test_no_code_runs_without_trust_whatever_the_file_is_called(tmp_path, save):
    content = save(LeavesAMarker(tmp_path / "marker"))
    with pytest.raises(FixableError, match=r"innocent\.onnx.*can run any code") as raised:
        load_model(upload(content, "innocent.onnx"))
    assert not (tmp_path / "marker").exists()
    assert raised.value.fixes[0].options == {"trust": True}

    with pytest.raises(ModelError):
        opened(content, trust=True)
    assert (tmp_path / "marker").exists()


@pytest.mark.parametrize(
    ("order", "limit", "message"),
    [
        (Moody.SLEEP, ("MAX_SECONDS_PER_CALL", 0.2), "took more than 0.2 seconds"),
        (Moody.SWELL, ("MAX_MODEL_MEMORY_BYTES", 400_000_000), "more than 0.4 GB"),
        (Moody.EXIT, ("MAX_SECONDS_PER_CALL", 60), "exit code 7"),
    ],
)
def test_a_hang_or_crash_is_a_message_and_the_next_call_works(moody, monkeypatch, order, limit, message):
    first = process_of(moody)
    with monkeypatch.context() as patch, pytest.raises(ModelError, match=message):
        patch.setattr(limits, *limit)
        tell(moody, order)
    assert has_ended(first)
    assert tell(moody, Moody.ANSWER) == [True, False]


def test_a_worker_killed_while_idle_is_replaced(moody):
    process = process_of(moody)
    process.kill()
    assert wait_until(lambda: has_ended(process))
    assert tell(moody, Moody.ANSWER) == [True, False]


def test_printing_garbles_nothing_and_shows_nowhere(moody, capfd):
    assert tell(moody, Moody.PRINT) == [True, False]
    assert capfd.readouterr() == ("", "")


def test_each_thread_gets_its_own_answers(moody):
    batches = [np.c_[np.zeros(500), np.random.default_rng(seed).normal(size=500)] for seed in range(40)]
    with ThreadPoolExecutor(8) as pool:
        for batch, answers in zip(batches, pool.map(moody.predict, batches), strict=True):
            np.testing.assert_array_equal(answers, batch[:, 1] > 0)


def test_options_and_clones_share_the_worker_and_a_pickle_gets_its_own(moody):
    process = process_of(moody)
    assert process_of(moody.with_options(outputs="labels")) == process_of(copy.deepcopy(moody)) == process
    assert process_of(pickle.loads(pickle.dumps(moody))) != process


def test_the_worker_ends_on_close_and_on_garbage_collection():
    model = load_model(upload(pickle.dumps(Moody())), trust=True)
    process = process_of(model)
    model.close()
    assert has_ended(process)
    process = process_of(model)
    del model
    gc.collect()
    assert has_ended(process)


@pytest.mark.parametrize(("order", "seconds"), [(Moody.SLEEP, 60), (Moody.HOLD_THE_GIL, 1)])
def test_a_busy_worker_ends_when_its_owner_is_killed(tmp_path, order, seconds):
    (tmp_path / "m.pkl").write_bytes(pickle.dumps(Moody(tmp_path / "busy")))
    script = (
        "import sys, numpy; from trepan_core import limits, load_model;"
        f"model = load_model(sys.argv[1], trust=True); limits.MAX_SECONDS_PER_CALL = {seconds};"
        f"model.predict(numpy.array([[{order}, 1]]))"
    )
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "m.pkl"], cwd=ROOT) as owner:
        assert wait_until((tmp_path / "busy").exists)
        workers = psutil.Process(owner.pid).children()
        owner.kill()
    assert workers and wait_until(lambda: all(map(has_ended, workers)))


def test_an_onnx_worker_imports_no_heavy_library():
    script = (
        "import sys, pathlib, trepan_core.models.worker.__main__ as worker, trepan_core.models.options as o;"
        "worker.open_files({'m': pathlib.Path(sys.argv[1]).read_bytes()}, o.ModelOptions());"
        "print(sys.modules.keys() & {'torch', 'sklearn', 'pandas', 'scipy'})"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, DEMOS / "heart.onnx"], text=True) == "set()\n"
    )


def test_a_reply_cannot_hold_objects():
    reply = json.dumps({"arrays": [["|O", [1]]]}).encode() + b"\n" + bytes(8)
    with pytest.raises(ValueError, match="OBJECT"):
        replies.receive(io.BytesIO(reply))


def test_a_model_knows_its_files_and_an_upload_can_be_read_twice():
    content = (DEMOS / "heart.onnx").read_bytes()
    file = upload(content, r"C:\models\heart.onnx")
    assert (
        load_model(file).files
        == load_model(file).files
        == {"heart.onnx": hashlib.sha256(content).hexdigest()}
    )


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ([], "No model file"),
        ([b""], "is empty"),
        ([b"age,sex\n63,male\n"], "not a model in a known format"),
        ([(DEMOS / "heart.onnx").read_bytes()[:5000]], "looks like an ONNX model.*cut short"),
        ([written(torch.save, small_network())[:1000]], "cut short"),
        ([pickle.dumps(1), pickle.dumps(2)], "file0 is a pickle.* and file1 is a pickle"),
    ],
)
def test_files_that_are_no_model_are_refused(contents, message):
    with pytest.raises(ModelError, match=message):
        load_model(*(upload(content, f"file{number}") for number, content in enumerate(contents)))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ModelError, match=r"absent\.onnx: No such file"):
        load_model(tmp_path / "absent.onnx")


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "large.onnx").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(ModelError, match="limit of 500 MB"):
        load_model(tmp_path / "large.onnx")


def test_an_archive_that_unpacks_past_the_limit_is_refused_unread():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("schema.json", "{}")
        archive.getinfo("schema.json").file_size = limits.MAX_UNPACKED_BYTES + 1
    with pytest.raises(ModelError, match="limit is 2 GB"):
        load_model(upload(file.getvalue()))


def test_the_worker_turns_off_onnx_runtimes_telemetry(demos, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    before = set(psutil.Process().children())
    with load_model(demos / "heart.onnx"):
        (worker,) = set(psutil.Process().children()) - before
        assert worker.environ()["ORT_DISABLE_TELEMETRY"] == "1"
