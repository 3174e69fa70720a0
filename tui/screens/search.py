from retrievegpt.tui.screens.base import TabScreen


class SearchScreen(TabScreen):
    pass
