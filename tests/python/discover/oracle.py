"""The definition of `discover` in plain NumPy, a mask for each segment, and seeded rows to try it on."""

from itertools import combinations

import numpy as np
from scipy import stats


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


def log_loss(labels, scores):
    return -np.log(np.where(labels == 1, scores, 1 - scores))


def rows(seed, count=12_000):
    """`old` is calibrated, and `new` is the same until a test breaks it."""
    random = np.random.default_rng(seed)
    logits = random.normal(-0.7, 1, count)
    return {
        "y": (random.random(count) < sigmoid(logits)).astype(int),
        "old": sigmoid(logits),
        "new": sigmoid(logits),
        "country": random.choice(["BR", "DE", "IN", "JP", "US"], count),
        "surface": random.choice(["feed", "search", "video"], count),
        "tier": random.integers(0, 3, count),
        "user": random.integers(0, count // 8, count),
        "w": random.integers(1, 4, count).astype(float),
    }


def shift(data, mask, by):
    scores = data["new"]
    data["new"] = np.where(mask, sigmoid(np.log(scores / (1 - scores)) + by), scores)


def segments(data, over):
    singles = {name: [(str(value), data[name] == value) for value in np.unique(data[name])] for name in over}
    yield {}, np.ones(len(data["y"]), bool)
    for name in over:
        yield from (({name: value}, mask) for value, mask in singles[name])
    for first, second in combinations(over, 2):
        for one, of_one in singles[first]:
            yield from (({first: one, second: two}, of_one & of_two) for two, of_two in singles[second])


def discover(data, over, models, weight=None, cluster=None, min_rows=100, margin=0.0, weight_kind="sampling"):
    """The number of segments tested, and each finding as its slice, rows, effect and standard error."""
    y, p = data["y"], data[models[-1]]
    x = p - y if len(models) == 1 else log_loss(y, p) - log_loss(y, data[models[0]])
    w = data[weight] if weight else np.ones(len(y))
    squares = w if weight_kind == "frequency" else w**2

    def is_tested(mask):
        classes = [max(y[mask].sum(), p[mask].sum()), max((1 - y[mask]).sum(), (1 - p[mask]).sum())]
        return mask.sum() >= min_rows and min(classes) >= 10

    def estimate(mask):
        mask = mask & (w > 0)
        total = w[mask].sum()
        effect = np.average(x[mask], weights=w[mask])
        if cluster:
            _, units = np.unique(data[cluster][mask], return_inverse=True)
            sums = np.bincount(units, w[mask] * (x[mask] - effect))
            return effect, np.sqrt(len(sums) / (len(sums) - 1) * (sums**2).sum()) / total, len(sums) - 1
        n = total if weight_kind == "frequency" else mask.sum()
        variance = n / (n - 1) * (squares[mask] * (x[mask] - effect) ** 2).sum()
        if len(models) == 1:
            variance = max(variance, (squares * p * (1 - p))[mask].sum())
        return effect, np.sqrt(variance) / total, None

    def cautious_error(mask, effect, limit):
        ids, units = np.unique(data[cluster][mask], return_inverse=True)
        is_scarce = any(2 * len(set(units[y[mask] == label])) < len(ids) for label in (0, 1))
        sums = np.bincount(units, w[mask] * (x[mask] - (limit if is_scarce else effect)))
        shortfall = max(1, (w * p * (1 - p))[mask].sum() / (w * x**2)[mask].sum())
        return np.sqrt(shortfall * len(ids) / (len(ids) - 1) * (sums**2).sum()) / w[mask].sum()

    tested = [(values, mask) for values, mask in segments(data, over) if is_tested(mask)]

    def priority(all_rows, mask, subtracted):
        if not is_tested(mask):
            return 0
        effect, se, degrees = estimate(mask)
        direction = np.sign(estimate(all_rows)[0]) if len(models) == 1 else 1
        excess = direction * (effect - subtracted) - margin
        if cluster and len(models) == 1:
            se = cautious_error(mask & (w > 0), effect, subtracted + direction * margin)
        critical = (stats.t(degrees) if degrees else stats.norm).isf(0.025 / len(tested))
        return excess * np.sqrt(w[mask].sum()) if excess > max(critical * se, 1e-12) else 0

    suspects = [(values, mask) for values, mask in tested if priority(mask, mask, 0)]
    left, subtracted, found = np.ones(len(y), bool), 0.0, []
    while len(found) < 10 and any(
        priorities := [priority(mask, mask & left, subtracted) for _, mask in suspects]
    ):
        values, mask = suspects.pop(int(np.argmax(priorities)))
        found.append((values, int(mask.sum()), *estimate(mask)[:2]))
        if values:
            left &= ~mask
        else:
            subtracted = estimate(left)[0]
    return len(tested), found
