import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

from lidwatch.core.signals.face.eye_net import PATCH_SIZE, normalise_patches
from lidwatch.core.training.eye_net.examples import EyePatchSampler
from lidwatch.core.utils.errors import LidwatchError


def test_missing_or_incomplete_data_is_refused_by_name(tmp_path):
    with pytest.raises(LidwatchError, match=r"mrl_48\.npz"):
        EyePatchSampler(tmp_path, seed=0)
    (tmp_path / "eyes").mkdir()
    images = np.zeros((2, 48, 48), np.uint8)
    np.savez(tmp_path / "eyes/mrl_48.npz", images=images, is_open=[0, 1], subject=[1, 2])
    with pytest.raises(LidwatchError, match="no array named glasses"):
        EyePatchSampler(tmp_path, seed=0)


def test_the_written_file_computes_what_pytorch_does():
    torch = pytest.importorskip("torch")
    pytest.importorskip("tflite")
    from lidwatch.core.training.eye_net.fit import EyeNetModule

    torch.manual_seed(0)
    shape = 32, PATCH_SIZE, PATCH_SIZE
    inputs = normalise_patches(np.random.default_rng(0).integers(0, 256, shape, np.uint8))
    net = EyeNetModule()
    with torch.no_grad():
        for _ in range(20):  # Gives the batch normalisation something to fold in.
            net(torch.from_numpy(inputs))
        expected = net.eval()(torch.from_numpy(inputs[:1])).numpy()[0]

    lite = Interpreter(model_content=net.to_tflite())
    lite.allocate_tensors()
    lite.set_tensor(lite.get_input_details()[0]["index"], inputs[0, ..., None])
    lite.invoke()
    found = [lite.get_tensor(output["index"]).ravel() for output in lite.get_output_details()]
    assert np.ptp(expected) > 0.3
    assert np.concatenate(found) == pytest.approx(expected, abs=0.05 * float(np.ptp(expected)))
