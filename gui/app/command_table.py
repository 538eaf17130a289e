"""The table of commands: the id, text and keys of every menu item, and the toolbars' buttons.

The menus, the key sheet and docs/keys.md are all made from this table, which holds no behaviour.
To find what a command does, search for its id: the controller that handles it calls
`commands.bind(id, ...)`. After a change here, run docs/make_keys.py.
"""

from ...core.eyes import EyeState
from ...core.sleepiness import LEVEL_DESCRIPTIONS, RatingScale
from ..timeline import LANE_TOGGLES
from ..widgets import Command

Menu = list[Command | None]
"""A menu's items from the top. None is a separator."""

LANE_KEYS = {
    "eyes": "Ctrl+1",
    "rate": "Ctrl+2",
    "duration": "Ctrl+3",
    "head": "Ctrl+4",
    "gaze": "Ctrl+5",
    "mouth": "Ctrl+6",
    "gestures": "Ctrl+7",
    "perclos": "Ctrl+8",
    "ors": "Ctrl+9",
}
"""By lane. A lane that is not listed here still gets a menu item, without a key."""


def _make_lane_toggles() -> list[Command]:
    """Return a command for each optional lane: those with keys in key order, then the rest."""
    toggles = []
    for lane in LANE_TOGGLES:
        keys = LANE_KEYS.get(lane.key, "")
        toggles.append(Command(f"lane_{lane.key}", f"Lane: {lane.text}", keys, checkable=True))
    return sorted(toggles, key=lambda toggle: (not toggle.keys, toggle.keys))


# fmt: off
FILE_MENU: Menu = [
    Command("open", "Open a recording…", "Ctrl+O", symbol="open"),
    Command("open_study", "Open a folder of recordings…", "Ctrl+Shift+F", symbol="study"),
    Command("open_frames", "Open a folder of frames…", "Ctrl+Alt+O"),
    Command("join", "Join recordings into one drive…", "Ctrl+Alt+J"),
    Command("open_signals", "Open signals with a mapping…", "Ctrl+Alt+M"),
    Command("open_review", "Open a review folder…", "Ctrl+Shift+O"),
    Command("demo", "Open the demo", "Ctrl+D"),
    None,
    Command("trim", "Trim the drive…", "Ctrl+Alt+T Ctrl+Shift+T"),
    Command("clock", "Set the clock time…", "Ctrl+Alt+C"),
    Command("driver_id", "Set the driver id…", "Ctrl+Alt+I", symbol="driver", caption="Driver id"),
    Command("convert", "Convert to HDF5…", "Ctrl+Alt+H"),
    Command("import_labels", "Import ratings or labels…", "Ctrl+I"),
    None,
    Command("export_clips", "Export clips…", "Ctrl+E", symbol="clips", caption="Export clips"),
    Command("export_still", "Export a still of this frame…", "Ctrl+Alt+S"),
    Command("export_plots", "Export an image of the plots…", "Ctrl+Alt+P"),
    Command("export_tables", "Export tables and labels…", "Ctrl+Shift+E",
            symbol="table", caption="Export tables"),
    Command("export_report", "Export a report…", "Ctrl+Alt+R"),
    None,
    Command("try_editing", "Try again to edit a read-only review", "F9"),
    Command("close", "Close the review or the study", "Ctrl+W"),
    Command("quit", "Quit", "Ctrl+Q"),
]

EDIT_MENU: Menu = [
    Command("undo", "Undo", "Ctrl+Z", symbol="undo", repeats=True),
    Command("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", symbol="redo", repeats=True),
    None,
    Command("mark_in", "Start the range here", "I", symbol="in"),
    Command("mark_out", "End the range here", "O", symbol="out"),
    Command("clear_range", "Clear the range", "Esc"),
    None,
    Command("set_open", "Set the frame or range to open", "0",
            symbol=EyeState.OPEN, caption="Open"),
    Command("set_partial", "Set the frame or range to partial", "1",
            symbol=EyeState.PARTIAL, caption="Partial"),
    Command("set_closed", "Set the frame or range to closed", "2",
            symbol=EyeState.CLOSED, caption="Closed"),
    Command("set_unknown", "Set the frame or range to unknown", "U",
            symbol=EyeState.UNKNOWN, caption="Unknown"),
    None,
    Command("add_blink", "Add a blink on the frame or range", "B",
            symbol="add", caption="Add blink"),
    Command("start_here", "Make the event start here", "["),
    Command("end_here", "Make the event end here", "]"),
    Command("split", "Split the event at this frame", "S"),
    Command("merge", "Merge with the next event, or those in the range", "M"),
]

QUEUE_MENU: Menu = [
    Command("next_row", "Next row", "N", repeats=True),
    Command("previous_row", "Previous row", "P", repeats=True),
    Command("select_down", "Select the next row too", "Shift+N", repeats=True),
    Command("select_up", "Select the previous row too", "Shift+P", repeats=True),
    Command("select_all", "Select every row", "Ctrl+A"),
    Command("loop_items", "Loop the selected item", "R", caption="Loop", checkable=True),
    None,
    Command("confirm", "Confirm", "C", symbol="tick", caption="Confirm"),
    Command("confirm_microsleep", "Confirm as a microsleep", "Shift+C"),
    Command("reject", "Reject", "X Del Backspace", symbol="cross", caption="Reject"),
    Command("reject_looking_down", "Reject with the reason: looking down", "H"),
    Command("reject_glare", "Reject with the reason: glare", "G"),
    Command("reject_not_visible", "Reject with the reason: not visible", "V"),
    None,
    Command("show_everything", "Show confident ordinary blinks too", "Q", checkable=True),
    Command("filter_queue", "Filter the queue…", "Ctrl+F", caption="Filter"),
    Command("next_order", "Sort by the next column", "Shift+Q"),
    Command("reverse_order", "Reverse the order", "Shift+R"),
]

PLAYBACK_MENU: Menu = [
    Command("play", "Play or pause", "Space", symbol="play"),
    Command("reverse", "Play backwards, then faster", "J"),
    Command("pause", "Pause", "K"),
    Command("forward", "Play forwards, then faster", "L"),
    Command("slower", "Slower", "<"),
    Command("faster", "Faster", ">"),
    Command("normal_speed", "Normal speed", "Shift+K"),
    Command("loop", "Loop the range or event, or stop looping", "Shift+L"),
    None,
    Command("previous_frame", "Previous frame", "Left ,", symbol="back", repeats=True),
    Command("next_frame", "Next frame", "Right .", symbol="forward", repeats=True),
    Command("second_back", "One second back", "Shift+Left", repeats=True),
    Command("second_on", "One second forward", "Shift+Right", repeats=True),
    Command("previous_event", "Previous event", "Up", symbol="previous", repeats=True),
    Command("next_event", "Next event", "Down", symbol="next", repeats=True),
    Command("first_frame", "First frame", "Home"),
    Command("last_frame", "Last frame", "End"),
    Command("go_to", "Go to a frame or time", "Ctrl+G"),
    Command("last_edit", "Go back to the last edit", "Ctrl+J"),
]

TIMELINE_MENU: Menu = [
    Command("zoom_in", "Zoom the timeline in", "+ =", repeats=True),
    Command("zoom_out", "Zoom the timeline out", "-", repeats=True),
    Command("zoom_all", "Show the whole recording", "F"),
    Command("zoom_here", "Zoom to the range or event", "Shift+F"),
    Command("pan_back", "Pan the timeline back", "PgUp", repeats=True),
    Command("pan_on", "Pan the timeline forward", "PgDown", repeats=True),
    None,
    *_make_lane_toggles(),
]

IMAGE_MENU: Menu = [
    Command("zoom_face", "Zoom to the face and follow it, or zoom out", "Z"),
    Command("zoom_video_in", "Zoom the video in", "Ctrl+= Ctrl++", repeats=True),
    Command("zoom_video_out", "Zoom the video out", "Ctrl+-", repeats=True),
    Command("fit_video", "Show the whole frame", "Ctrl+0"),
    Command("pan_left", "Pan the video left", "Alt+Left", repeats=True),
    Command("pan_right", "Pan the video right", "Alt+Right", repeats=True),
    Command("pan_up", "Pan the video up", "Alt+Up", repeats=True),
    Command("pan_down", "Pan the video down", "Alt+Down", repeats=True),
    None,
    Command("darker", "Darker", "4", repeats=True),
    Command("brighter", "Brighter", "5", repeats=True),
    Command("less_gamma", "Deepen the shadows (less gamma)", "6", repeats=True),
    Command("more_gamma", "Lift the shadows (more gamma)", "7", repeats=True),
    Command("local_contrast", "Cycle the local contrast", "8"),
    Command("reset_tone", "Show the image as recorded", "9"),
    Command("overlays", "Hide or show the overlays", "Shift+Z"),
    None,
    Command("next_brush", "Next brush for the filmstrip", "E"),
    Command("no_brush", "Turn the brush off", "Shift+E"),
]

REVIEW_MENU: Menu = [
    Command("next_unrated", "Go to the next interval to rate", "Y"),
    *(Command(f"rate_{level}", f"Rate ORS {level}: {description.lower()}", f"Alt+{level}")
      for level, description in LEVEL_DESCRIPTIONS[RatingScale.ORS].items()),
    Command("remove_ors", "Remove the ORS rating here", "Shift+Y"),
    Command("enter_kss", "Enter a KSS rating given here", "Ctrl+K"),
    Command("remove_kss", "Remove the KSS rating here", "Ctrl+Shift+K"),
    Command("explain_ors", "Explain the ORS and predictions here", "Alt+Y"),
    None,
    Command("write_note", "Write a note on the range, event or frame", "T"),
    Command("notes", "Browse the notes", "Shift+T"),
    None,
    Command("microsleep_preset", "Next microsleep preset", "Ctrl+M"),
    Command("perclos_preset", "Next PERCLOS preset", "Ctrl+P"),
    Command("thresholds", "Set the thresholds", "Ctrl+Shift+M"),
    None,
    Command("history", "Browse the history", "Ctrl+H"),
    Command("reviewer_name", "Set your name", "Ctrl+Shift+H"),
    None,
    Command("blind", "Label blind, as the second reviewer", "Ctrl+Shift+B", checkable=True),
    Command("rest_open", "Blind: label the rest of the range open", "A"),
    Command("agreement", "Show the agreement of the two reviewers", "Ctrl+Shift+A"),
    Command("next_disagreement", "Next disagreement", "Ctrl+Shift+D"),
    Command("keep_first", "Keep the first reviewer's labels", "Shift+A",
            caption="Keep the first's"),
    Command("take_second", "Take the second reviewer's labels", "Ctrl+Shift+S",
            caption="Take the second's"),
]

ANALYSIS_MENU: Menu = [
    Command("analyse", "Resume the analysis", "Ctrl+Shift+R"),
    Command("rerun", "Re-run the classifiers", "Ctrl+R", symbol="again", caption="Re-run"),
    Command("measure_again", "Measure again what an earlier Lidwatch analysed", "F12"),
    Command("models", "Choose or manage the eye classifiers…", "Ctrl+L"),
    Command("retrain", "Retrain from my corrections…", "Ctrl+T"),
    None,
    Command("choose_driver", "Choose the driver", "D"),
    Command("automatic_driver", "Choose the driver automatically", "Shift+D"),
    Command("fully_open", "Mark the frame or range as fully open", "W"),
    Command("clear_fully_open", "Clear the fully open marks", "Shift+W"),
    None,
    Command("previous_change", "Previous change of the re-run", "Shift+Up", repeats=True),
    Command("next_change", "Next change of the re-run", "Shift+Down", repeats=True),
    Command("go_back", "Go back to before the re-run", "Ctrl+B", symbol="undo", caption="Go back"),
    None,
    Command("cancel", "Cancel the latest background job", "Ctrl+."),
    None,
    Command("train", "Train a model on my drivers…", "Ctrl+Shift+N"),
    Command("predictors", "Choose or manage the predictors…", "Ctrl+Shift+P"),
    Command("predictors_as_before", "Use the predictors last chosen", "F7"),
    Command("ors_estimate", "Go back to the ORS estimate", "Shift+F7"),
]

STUDY_MENU: Menu = [
    Command("show_study", "Go back to the study", "Ctrl+Shift+W", symbol="study", caption="Study"),
    Command("study_lists", "Switch between the drives and their queue", "Ctrl+Tab"),
    Command("review_all", "Review the listed drives in one queue", "Ctrl+Alt+N",
            symbol="tick", caption="Review all"),
    None,
    Command("analyse_all", "Analyse every listed drive that needs it", "Ctrl+Shift+G",
            symbol="play", caption="Analyse all"),
    Command("analyse_selected", "Analyse the selected drives", "Ctrl+Alt+A",
            symbol="add", caption="Analyse selected"),
    Command("unqueue", "Cancel the analysis of the selected drives", "Ctrl+Alt+X"),
]

VIEW_MENU: Menu = [
    Command("focus_queue_panel", "Go to the queue panel", "F2"),
    Command("focus_eyes_panel", "Go to the eyes panel", "F3"),
    Command("focus_timeline_panel", "Go to the timeline panel", "F4"),
    Command("focus_annotations_panel", "Go to the annotations panel", "F5"),
    Command("focus_video", "Go to the video", "F6"),
    None,
    Command("show_queue_panel", "Show the queue panel", "Shift+F2", checkable=True),
    Command("show_eyes_panel", "Show the eyes panel", "Shift+F3", checkable=True),
    Command("show_timeline_panel", "Show the timeline panel", "Shift+F4", checkable=True),
    Command("show_annotations_panel", "Show the annotations panel", "Shift+F5", checkable=True),
    None,
    Command("unlock_panels", "Unlock the panels, to move them", "F8", checkable=True),
    Command("reset_layout", "Reset the layout", "Ctrl+Shift+L"),
    Command("full_screen", "Enter or leave full screen", "F11"),
    None,
    Command("keys", "Show the keys", "? F1", symbol="keys"),
]

REVIEW_TOOLBAR = [
    "open", "undo", "redo", None,
    "set_open", "set_partial", "set_closed", "set_unknown", None,
    "add_blink", "confirm", "reject", None,
    "rerun", None,
    "export_clips", "export_tables", None,
    "keys",
]
STUDY_TOOLBAR = [
    "open", "open_study", None,
    "review_all", "driver_id", None,
    "analyse_all", "analyse_selected", None,
    "export_clips", "export_tables", None,
    "keys",
]
# fmt: on

MENUS = {
    "File": FILE_MENU,
    "Edit": EDIT_MENU,
    "Queue": QUEUE_MENU,
    "Playback": PLAYBACK_MENU,
    "Timeline": TIMELINE_MENU,
    "Image": IMAGE_MENU,
    "Review": REVIEW_MENU,
    "Analysis": ANALYSIS_MENU,
    "Study": STUDY_MENU,
    "View": VIEW_MENU,
}
COMMANDS = {command.id: command for menu in MENUS.values() for command in menu if command}
