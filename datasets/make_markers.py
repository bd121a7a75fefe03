"""Write markers.csv: two invented blood markers, one of which falls with the illness while the other rises."""

import random
from pathlib import Path

PATIENTS = 300
PREVALENCE = 0.3


def patient(draw: random.Random) -> str:
    is_ill = draw.random() < PREVALENCE
    falling = draw.lognormvariate(2.8 if is_ill else 4.2, 0.7)
    rising = draw.gauss(15.0 if is_ill else 13.5, 1.4)
    return f"{is_ill:d},{falling:.0f},{rising:.1f}\n"


def main() -> None:
    draw = random.Random(0)
    rows = "".join(patient(draw) for _ in range(PATIENTS))
    Path(__file__).with_name("markers.csv").write_text("ill,ferritin,rdw\n" + rows)


if __name__ == "__main__":
    main()
