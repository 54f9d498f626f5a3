from cachewright.widgets.parts.charts import Chart


def test_a_long_key_leaves_the_plot_inside_the_chart(qtbot):
    qtbot.addWidget(chart := Chart("Cost", "cost"))
    chart.key([("■", "black", "A series with a long name")] * 8)
    chart.show()
    for width in (600, 500):
        chart.resize(width, 300)
        qtbot.wait(1)
    assert chart.plotItem.size().width() <= chart.width()
    assert chart.plotItem.titleLabel.size().height() > 12
