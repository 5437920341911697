from bot.views.sharing import ratings_field


def test_a_few_ratings_are_all_named_best_first():
    heading, lines = ratings_field([("bob", 3), ("_ann_", 4.5), ("cy", 3)])
    assert heading == "In this server: 3.5★ from 3"
    assert lines == "★★★★½ \\_ann\\_\n★★★ bob and cy"


def test_two_hundred_ratings_fit_a_field():
    _, lines = ratings_field([("*" * 32, (number % 10 + 1) / 2) for number in range(200)])
    assert len(lines) <= 1024
    assert lines.count("and 19 more") == 10
