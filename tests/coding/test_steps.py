import pytest

from msd_core.workspace.coding.queues import Queue, draw
from msd_core.workspace.coding.rounds import close_round, start_round
from msd_core.workspace.coding.steps import Step, next_steps
from tests.team import code


@pytest.mark.parametrize(
    ("queue", "category", "results", "afterwards"),
    [(Queue.ERRORS, "other", [Step.ANALYSE], []), (Queue.RANDOM, "stress", [], [Step.VERSION])],
)
def test_each_person_is_offered_what_they_can_do_next(team, queue, category, results, afterwards):
    (first, _), (second, _) = team.add("coder-a"), team.add("coder-b")
    drawn = draw(team.owner, team.corpus, queue, team.run, 1)
    round_ = start_round(team.owner, drawn, [first.person, second.person])

    def steps():
        return [next_steps(person, round_) for person in (first, second, team.owner)]

    code(first, round_, drawn.rows[0], category)
    assert steps() == [[Step.FOLLOW], [Step.CODE], [Step.FOLLOW]]
    code(second, round_, drawn.rows[0], category)
    admins = [Step.AGREEMENT, Step.ADJUDICATE, *results]
    assert steps() == [[Step.FOLLOW], [Step.FOLLOW], [*admins, Step.CLOSE]]
    close_round(team.owner, round_)
    assert steps()[1:] == [[Step.AGREEMENT, *results], [*admins, *afterwards]]
