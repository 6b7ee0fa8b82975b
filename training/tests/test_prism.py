import pytest
import torch

from bilat_training.encoder import SliceEncoder
from bilat_training.prism.network import BEHIND_WALL, PADDED, Bilateral, Prism


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.mark.parametrize(
    ("backbone", "options"),
    [("test_vit", {}), ("test_vit", {"reweight": False}), ("test_vit", {"bilateral": False}), ("test_resnet", {})],
)
def test_exchanging_the_breasts_exchanges_the_results(backbone, options):
    network = Prism(SliceEncoder(backbone, pretrained=False, blocks=1), **options).eval()
    breasts = torch.randn(2, 1, 32, 224, 224)
    breasts[0] += 2
    exclusion = torch.zeros_like(breasts)
    exclusion[0, :, 0], exclusion[1, :, :, 170:] = PADDED, BEHIND_WALL  # the first slice has no valid patch
    outputs = [network(breasts, exclusion), network(breasts.flip(0), exclusion.flip(0))]
    for plain, mirrored in zip(*(out if isinstance(out, tuple) else (out,) for out in outputs), strict=True):
        assert plain.isfinite().all()
        assert not torch.allclose(plain, mirrored, atol=1e-5)
        torch.testing.assert_close(plain, mirrored.flip(0), atol=1e-5, rtol=0)


def test_a_patch_is_excluded_by_any_padding_or_by_lying_wholly_behind_the_wall():
    exclusion = torch.zeros(1, 2, 1, 32, 224, 224)
    exclusion[0, 0, 0, 5, 0, 17] = PADDED
    exclusion[0, 1, 0, 5, 200:] = BEHIND_WALL
    expected = torch.ones(1, 32, 14, 14)
    expected[0, 5, 0, 1] = expected[0, 5, 13] = 0
    assert torch.equal(Prism(SliceEncoder("test_vit", False, 1)).valid(exclusion), expected.flatten(2))


def test_local_contrast_equals_its_formula_worked_patch_by_patch():
    branch, valid = Bilateral(12, reweight=True), (torch.rand(16) > 0.3).float()
    a, b = torch.randn(2, 16, 12)
    kept = valid.nonzero().flatten().tolist()
    d, expected = {}, torch.zeros(16)
    for i in kept:
        attention = torch.stack([branch.wq(a[i]) @ branch.wk(b[j]) / 8 for j in kept]).softmax(dim=0)
        d[i] = (a[i] - attention @ branch.wv(b[kept])).norm()
    for i in kept:
        near = [d[j] for j in kept if abs(i // 4 - j // 4) <= 1 and abs(i % 4 - j % 4) <= 1]
        expected[i] = max(d[i] - sum(near) / len(near), 0)
    _, contrast, _ = branch(torch.zeros(1, 1, 12), a[None], b[None], valid[None])
    torch.testing.assert_close(contrast[0], expected, atol=1e-5, rtol=0)
