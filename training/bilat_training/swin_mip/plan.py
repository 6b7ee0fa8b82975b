"""Works out which windows of an image are distinct, so that the encoder computes each only once.

More than half of a masked projection is blank, and windows with the same tokens give the same tokens.
So a map is kept as rows of features, with a row's number at each place. A plan says which rows each step
reads. Padding, shifting and cutting into windows are then one look-up, whatever the weights are.
"""

import torch
from monai.networks.nets.swin_unetr import compute_mask, window_partition
from torch import Tensor, nn
from torch.nn import functional as F

SIDES = (128, 64, 32, 16)  # of each stage's map, for an image of 256 x 256
WINDOW = 7
SHIFTS = (0, WINDOW // 2)  # of a stage's two blocks
PADDING = 0  # places and rows count from 1


def tiles(side: int, size: int, shift: int = 0) -> Tensor:
    """Cut a map into squares, and return their places: [squares, size * size]."""
    places = F.pad(1 + torch.arange(side * side).view(1, side, side), (0, -side % size) * 2, value=PADDING)
    cut: Tensor = window_partition(places.roll((-shift, -shift), (1, 2)).unsqueeze(-1), (size, size))
    return cut.squeeze(-1)


def masks(side: int, shift: int) -> tuple[Tensor, Tensor]:
    """Return a block's distinct attention masks, and which one each window has."""
    each = compute_mask([side + -side % WINDOW] * 2, (WINDOW, WINDOW), (shift, shift), "cpu")
    distinct, kinds = each.unique(dim=0, return_inverse=True)
    return distinct, kinds


class Step(nn.Module):
    """Plans a step that makes one row for each slot of each window."""

    places: Tensor  # [windows, slots, the places that a slot reads]
    kinds: Tensor  # [windows]; only windows of one kind can share their results
    window: Tensor  # these two say where each place of the next map is made
    slot: Tensor

    def __init__(self, places: Tensor, kinds: Tensor) -> None:
        super().__init__()
        first, slots = places[..., 0].flatten(), places.shape[1]
        back = first.argsort()[int((first == PADDING).sum()) :]
        for name, value in {"places": places, "kinds": kinds, "window": back // slots, "slot": back % slots}.items():
            self.register_buffer(name, value, persistent=False)

    def forward(self, numbers: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the distinct windows' rows and kinds, their slots that are no padding, and the next numbers."""
        images, (windows, slots, _) = numbers.shape[0], self.places.shape
        read = F.pad(numbers, (1, 0), value=PADDING).index_select(1, self.places.flatten()).view(images, windows, -1)
        keys = torch.cat([self.kinds.expand(images, -1).unsqueeze(2), read], dim=2).flatten(0, 1)
        distinct, which = keys.unique(dim=0, return_inverse=True)
        torch._check(distinct.shape[0] <= 2**20)  # the exporter needs some bound
        rows = distinct[:, 1:].unflatten(1, self.places.shape[1:])
        real = (rows[..., 0] != PADDING).flatten()
        made = which.view(images, windows).index_select(1, self.window) * slots + self.slot
        return rows, distinct[:, 0].contiguous(), real.nonzero().flatten(), real.long().cumsum(0)[made]


class Planner(nn.Module):
    """Maps images, before they are normalised, to the look-ups that a SparseEncoder takes."""

    def __init__(self) -> None:
        super().__init__()
        self.steps = nn.ModuleList()
        for side in SIDES:
            self.steps.extend(Step(tiles(side, WINDOW, shift).unsqueeze(-1), masks(side, shift)[1]) for shift in SHIFTS)
            # Four neighbours are merged in MONAI's order, which is column by column.
            fours = tiles(side, 2 * WINDOW).view(-1, WINDOW, 2, WINDOW, 2).permute(0, 1, 3, 4, 2)
            self.steps.append(Step(fours.reshape(-1, WINDOW**2, 4), torch.zeros(len(fours), dtype=torch.long)))

    def forward(self, images: Tensor) -> list[Tensor]:
        blank = (F.max_pool2d(images.abs(), 2).amax(dim=1) == 0).flatten()
        own = torch.arange(blank.shape[0], device=images.device)
        numbers = 1 + torch.where(blank, blank.float().argmax(), own).view(images.shape[0], -1)
        plan = []
        for step in self.steps:
            rows, kinds, real, numbers = step(numbers)
            read = rows.flatten(0, 1).index_select(0, real).flatten() - 1
            plan += [read] if rows.shape[2] == 4 else [read, rows[..., 0].T.flatten(), kinds, real]
        return [*plan, numbers.flatten() - 1]
