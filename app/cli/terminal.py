"""What several commands write to the terminal."""

from tqdm import tqdm

from ganscope.app.wording import card_facts
from ganscope.engines.files import displayable
from ganscope.engines.jobs.progress import Answer, Progress, Work, finish
from ganscope.engines.models.file import Model


def with_progress_bar(work: Work[Answer]) -> Answer:
    bars: dict[str, tqdm] = {}

    def show(event: Progress) -> None:
        if event.stage not in bars:
            while bars:
                bars.popitem()[1].close()
            bars[event.stage] = tqdm(desc=event.stage, total=event.total, initial=event.done, mininterval=1)
        bar = bars[event.stage]
        bar.set_postfix(event.losses, refresh=False)
        bar.update(event.done - bar.n)

    try:
        return finish(work, show)
    finally:
        for bar in bars.values():
            bar.close()


def print_card(model: Model) -> None:
    print(*(f"{name}: {displayable(value)}" for name, value in card_facts(model)), sep="\n")
