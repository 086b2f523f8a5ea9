def test_any_long_call_shows_the_bar_until_it_ends(desk):
    bar = desk.open().header.progress
    desk.session.progressed.emit(40, 100)
    assert not bar.isHidden()
    assert bar.value() == 40
    desk.session.progressed.emit(100, 100)
    assert bar.isHidden()
