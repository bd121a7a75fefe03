"""Write payments.csv: invented card payments, of which few are fraud, and three models' scores."""

import math
import random
from datetime import datetime, timedelta
from pathlib import Path

ROWS = 5000
CUSTOMERS = 400
# Each channel's share of the payments, and the mean log odds of fraud in it.
CHANNELS = {"store": (0.45, -6.0), "web": (0.35, -5.0), "app": (0.2, -5.0)}
# About the log of the ratio of the classes, which training on balanced classes adds to each logit.
BALANCING = 3.5
START = datetime.fromisoformat("2026-02-02")
DAYS = 28


def probability(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def payment(draw: random.Random, risks: list[float]) -> str:
    customer = draw.randrange(CUSTOMERS)
    channel = draw.choices(list(CHANNELS), [share for share, _ in CHANNELS.values()])[0]
    known = CHANNELS[channel][1] + risks[customer]
    signal = draw.gauss(0, 2)
    fraud = draw.random() < probability(known + signal)
    # The old model predates the app, and sees only noise there.
    old = known + (draw.gauss(0, 1.5) if channel == "app" else signal + draw.gauss(0, 0.5))
    # Rounded here, so that printing keeps the same ties in the last two columns.
    new = round(known + signal + draw.gauss(0, 0.3), 2)
    scores = ",".join(f"{probability(logit):.5g}" for logit in (old, new, new + BALANCING))
    return f"{customer},{channel},{fraud:d},{scores}"


def time_and_amount(draw: random.Random) -> str:
    time = START + timedelta(minutes=draw.randrange(DAYS * 24 * 60))
    return f"{time},{draw.lognormvariate(3.5, 1):.2f}"


def main() -> None:
    draw = random.Random(0)
    risks = [draw.gauss(0, 0.7) for _ in range(CUSTOMERS)]
    payments = [payment(draw, risks) for _ in range(ROWS)]
    rows = "".join(f"{scored},{time_and_amount(draw)}\n" for scored in payments)
    header = "customer,channel,fraud,old,new,balanced,time,amount\n"
    Path(__file__).with_name("payments.csv").write_text(header + rows)


if __name__ == "__main__":
    main()
