"""Moving through the recording."""

from .action import Action, Menu

# fmt: off
MENU: Menu = [
    Action("play", "Play or pause", "Space", lambda w: w.workspace.player.toggle(),
           symbol="play"),
    Action("reverse", "Play backwards, then faster", "J",
           lambda w: w.workspace.player.shuttle(-1)),
    Action("pause", "Pause", "K", lambda w: w.workspace.player.pause()),
    Action("forward", "Play forwards, then faster", "L",
           lambda w: w.workspace.player.shuttle(1)),
    Action("slower", "Slower", "<", lambda w: w.workspace.player.change_speed(-1)),
    Action("faster", "Faster", ">", lambda w: w.workspace.player.change_speed(1)),
    Action("normal_speed", "Normal speed", "Shift+K", lambda w: w.workspace.player.set_speed(1)),
    Action("loop", "Loop the range or event, or stop looping", "Shift+L",
           lambda w: w.workspace.timeline.loop_here()),
    None,
    Action("previous_frame", "Previous frame", "Left ,", lambda w: w.workspace.player.step(-1),
           symbol="back", repeats=True),
    Action("next_frame", "Next frame", "Right .", lambda w: w.workspace.player.step(1),
           symbol="forward", repeats=True),
    Action("second_back", "One second back", "Shift+Left",
           lambda w: w.workspace.player.skip(-1), repeats=True),
    Action("second_on", "One second on", "Shift+Right", lambda w: w.workspace.player.skip(1),
           repeats=True),
    Action("previous_event", "Previous event", "Up",
           lambda w: w.workspace.session.jump_to_event(-1), symbol="previous", repeats=True),
    Action("next_event", "Next event", "Down", lambda w: w.workspace.session.jump_to_event(1),
           symbol="next", repeats=True),
    Action("first_frame", "First frame", "Home", lambda w: w.workspace.player.seek(0)),
    Action("last_frame", "Last frame", "End",
           lambda w: w.workspace.player.seek(len(w.workspace.session.times))),
    Action("go_to", "Go to a frame or time", "Ctrl+G",
           lambda w: w.workspace.transport.ask_where_to_go()),
    Action("last_edit", "Go back to the last edit", "Ctrl+J",
           lambda w: w.workspace.transport.go_to_last_edit()),
]
