import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from votelib.convert import RankedToCondorcetVotes
from votelib.evaluate.condorcet import Schulze

from engine.ballots import Ballot, Rule, count, disappointment


@st.composite
def elections(draw, vetoes=False):
    size = draw(st.integers(2, 6))
    ballots = []
    for _ in range(draw(st.integers(1, 12))):
        order = draw(st.permutations(range(size)))
        length = draw(st.integers(1, size))
        vetoed = vetoes and length < size and draw(st.booleans())
        ballots.append(Ballot(order[:length], order[-1] if vetoed else None))
    return ballots, draw(st.permutations(range(size)))


def votelib_winners(ballots, entries):
    """Schulze's winners among some entries, from votelib's pairwise counts and paths."""
    votes = {}
    for ranking, _ in ballots:
        ranked = [entry for entry in ranking if entry in entries]
        rest = frozenset(entries) - set(ranked)
        key = (*ranked, *([rest] if rest else []))
        votes[key] = votes.get(key, 0) + 1
    paths = Schulze.widest_paths(RankedToCondorcetVotes().convert(votes))
    return {
        a for a in entries if all(paths.get((a, b), 0) >= paths.get((b, a), 0) for b in entries)
    }


@settings(max_examples=300)
@given(elections(vetoes=True))
def test_the_winner_agrees_with_votelib(election):
    ballots, stars = election
    vetoes = [sum(ballot.veto == entry for ballot in ballots) for entry in range(len(stars))]
    standing = [entry for entry, against in enumerate(vetoes) if against == min(vetoes)]
    winners = votelib_winners(ballots, standing)
    result = count(ballots, stars)
    assert result.order[0] == max(winners, key=stars.__getitem__)
    assert (result.rule is Rule.TIE_BREAK) == (len(winners) > 1)
    assert sorted(result.order) == standing


@given(elections())
def test_the_order_of_ballots_does_not_matter_and_a_vote_for_the_winner_never_hurts(election):
    ballots, stars = election
    order = count(ballots, stars).order
    assert count(ballots[::-1], stars).order == order
    raised = Ballot([order[0], *(entry for entry in ballots[0].ranking if entry != order[0])])
    if count(ballots, stars).rule is not Rule.TIE_BREAK:
        assert count([raised, *ballots[1:]], stars).order[0] == order[0]


def test_a_cycle_is_broken_at_its_weakest_link():
    ballots = [Ballot((0, 1, 2))] * 4 + [Ballot((1, 2, 0))] * 3 + [Ballot((2, 0, 1))] * 2
    result = count(ballots, [1, 2, 3])
    assert (result.order, result.rule) == ([0, 1, 2], Rule.STRONGEST_PATH)
    assert result.firsts.tolist() == [4, 3, 2]


@pytest.mark.parametrize(
    ("ballots", "winner", "rule"),
    [
        ([], 1, Rule.NO_BALLOTS),
        ([Ballot(veto=1)], 2, Rule.NO_BALLOTS),
        ([Ballot([0])], 0, Rule.HEAD_TO_HEAD),
        ([Ballot([0]), Ballot([2])], 2, Rule.TIE_BREAK),
        ([Ballot([0]), Ballot([0], veto=1), Ballot(veto=0)], 2, Rule.UNOPPOSED),
        ([Ballot([1], veto=0), Ballot([0], veto=1), Ballot([0], veto=2)], 0, Rule.HEAD_TO_HEAD),
        ([Ballot(veto=entry) for entry in (0, 1, 1, 2, 2)], 0, Rule.UNOPPOSED),
    ],
)
def test_each_rule(ballots, winner, rule):
    result = count(ballots, [3.0, 4.5, 4.0])
    assert (result.order[0], result.rule) == (winner, rule)


@pytest.mark.parametrize("ballot", [Ballot([0, 0]), Ballot([3]), Ballot([-1]), Ballot([1], 1)])
def test_a_malformed_ballot_is_refused(ballot):
    with pytest.raises(ValueError, match="each once"):
        count([ballot], [1, 2, 3])


def test_disappointment_grows_down_the_ballot():
    losses = [disappointment(Ballot((0, 1, 2)), winner) for winner in range(4)]
    assert (losses[0], losses[-1]) == (0, 1)
    assert all(a < b for a, b in itertools.pairwise(losses))
    assert disappointment(Ballot(veto=1), 0) == 0
