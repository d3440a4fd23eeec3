"""What a GPU would run, on tensors that have a device and no values. Torch checks devices loosely there, so this does."""

import pkgutil
from contextlib import nullcontext

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from ganscope.engines.areas.mapping import AreaMapper, MapViews
from ganscope.engines.finding import engine_of
from ganscope.engines.media.picture import Picture
from ganscope.engines.models.store import models_in_use
from ganscope.engines.registry import ENGINES
from tests.pictures import portrait

META, ATEN = torch.device("meta"), torch.ops.aten


class LikeAGpu(TorchDispatchMode):
    """It refuses to mix devices, and reads back zeros."""

    operations = 0

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        tensors = [one for one in tree_leaves((arguments, options)) if isinstance(one, torch.Tensor)]
        if not any(one.is_meta for one in tensors):
            return function(*arguments, **options or {})
        self.operations += 1
        if function is ATEN._local_scalar_dense.default or function is ATEN.item.default:
            return 0
        if function.overloadpacket in (ATEN._to_copy, ATEN.to) and torch.device("cpu") in tree_leaves(
            (arguments, options)
        ):
            return torch.zeros(arguments[0].shape, dtype=arguments[0].dtype)
        if function.overloadpacket not in (ATEN.copy_, ATEN.index, ATEN._has_compatible_shallow_copy_type):
            assert all(one.is_meta or one.dim() == 0 for one in tensors), f"{function} mixes devices"
        return function(*arguments, **options or {})


@pytest.fixture
def gpu(monkeypatch):
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    with torch.inference_mode(), LikeAGpu() as mode:
        yield mode


def test_the_pretence_notices_a_tensor_that_was_left_behind(gpu):
    with pytest.raises(AssertionError, match="mixes devices"):
        torch.zeros(2, 2, device=META) @ torch.zeros(2, 2)


@pytest.mark.parametrize("name", ENGINES)
def test_an_engine_scores_on_its_device(name, gpu):
    engine = pkgutil.resolve_name(ENGINES[name].loader)(models_in_use()[name], META)
    findings = engine.score(2 * [engine.prepare(Picture(portrait().resize((700, 700))), None)])
    assert [set(map(engine_of, finding.logits)) for finding in findings] == 2 * [{name}]
    assert gpu.operations


def test_the_map_is_made_on_its_device(gpu):
    (maps,) = AreaMapper(META).maps([MapViews.of(Picture(portrait()))])
    assert maps.foreign.shape == maps.generated.shape
    assert gpu.operations
