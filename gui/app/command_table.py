"""The table of commands: the id, text and keys of every menu item, and the toolbars' buttons.

The menus, the command search and docs/keys.md are all made from this table, which holds no
behaviour. To find what a command does, search for its id: the controller that handles it calls
`commands.bind(id, ...)`. After a change here, run docs/make_keys.py.

Only what is done many times in a drive has a key, and `find_key_clash` must accept that key.
"""

from ...core.eyes import EyeState
from ...core.sleepiness import LEVEL_DESCRIPTIONS, RatingScale
from ..widgets import Command, Menu

# fmt: off
FILE_MENU = Menu("File", [
    Command("open", "Open a recording…", "Ctrl+O", symbol="open"),
    Command("open_study", "Open a folder as a study…", symbol="study"),
    Menu("Open other", [
        Command("open_review", "Open a review folder…"),
        Command("open_frames", "Open a folder of frames…"),
        Command("open_signals", "Open an eye tracker's table…"),
        Command("join", "Join recordings into one drive…"),
        Command("group_parts", "Group dash-cam files into drives…"),
        None,
        Command("demo", "Open the demo"),
        Command("demo_study", "Open the demo study"),
    ]),
    None,
    Command("attach", "Attach a camera, signals or warnings…"),
    Command("attachments", "Show the attachments"),
    Command("import_labels", "Import ratings or labels…"),
    None,
    Command("export_report", "Export a report…", symbol="report", caption="Report"),
    Command("export_clips", "Export clips…", "Ctrl+E", symbol="clips", caption="Clips"),
    Command("export_tables", "Export tables and labels…", symbol="table", caption="Tables"),
    Menu("Export other", [
        Command("export_still", "Export a still of this frame…"),
        Command("export_plots", "Export an image of the plots…"),
        Command("convert", "Convert to HDF5…"),
    ]),
    None,
    Command("try_editing", "Try again to edit a read-only review"),
    Command("close", "Close the review or the study", "Ctrl+W"),
    Command("quit", "Quit", "Ctrl+Q"),
])

EDIT_MENU = Menu("Edit", [
    Command("undo", "Undo", "Ctrl+Z", symbol="undo", repeats=True),
    Command("redo", "Redo", "Ctrl+Shift+Z Ctrl+Y", symbol="redo", repeats=True),
    None,
    Command("mark_in", "Start the range here", "I", symbol="in"),
    Command("mark_out", "End the range here", "O", symbol="out"),
    Command("clear_range", "Clear the range", "Esc"),
    None,
    Command("set_open", "Set the eyes to open", "0", symbol=EyeState.OPEN),
    Command("set_partial", "Set the eyes to partial", "1", symbol=EyeState.PARTIAL),
    Command("set_closed", "Set the eyes to closed", "2", symbol=EyeState.CLOSED),
    Command("set_unknown", "Set the eyes to unknown", "U", symbol=EyeState.UNKNOWN),
    None,
    Command("add_blink", "Add a blink", "B", symbol="add"),
    Command("start_here", "Make the event start here", "["),
    Command("end_here", "Make the event end here", "]"),
    Command("split", "Split the event here", "S"),
    Command("merge", "Merge with the next event, or those in the range", "M"),
    None,
    Menu("Tag", group="tags"),
    Command("remove_tag", "Remove the tag here"),
    Command("define_tags", "Define the tags…"),
])

QUEUE_MENU = Menu("Queue", [
    Command("next_row", "Next row", "N", repeats=True),
    Command("previous_row", "Previous row", "P", repeats=True),
    Command("select_down", "Select the next row too", "Shift+N", repeats=True),
    Command("select_up", "Select the previous row too", "Shift+P", repeats=True),
    Command("select_all", "Select every row", "Ctrl+A"),
    Command("loop_items", "Loop the selected row", "R", caption="Loop", checkable=True),
    None,
    Command("confirm", "Confirm", "C", symbol="tick", caption="Confirm"),
    Command("confirm_microsleep", "Confirm as a microsleep", "Shift+C"),
    Command("reject", "Reject", "X Del Backspace", symbol="cross", caption="Reject"),
    Command("reject_looking_down", "Reject: looking down", "H"),
    Command("reject_glare", "Reject: glare", "G"),
    Command("reject_not_visible", "Reject: not visible", "V"),
    None,
    Command("gallery", "Show the rows as a gallery", "E",
            symbol="gallery", caption="Gallery", checkable=True),
    Command("fix_blinks", "Show the blinks, the most doubtful first", "Q", checkable=True),
    Command("filter_queue", "Filter the queue…", "Ctrl+F", caption="Filter"),
    Command("focus_queue_panel", "Go to the queue", "F2"),
])

PLAYBACK_MENU = Menu("Playback", [
    Command("play", "Play or pause", "Space", symbol="play"),
    Command("reverse", "Play backwards, then faster", "J"),
    Command("pause", "Pause", "K"),
    Command("forward", "Play forwards, then faster", "L"),
    Command("slower", "Slower", "<"),
    Command("faster", "Faster", ">"),
    Command("normal_speed", "Normal speed"),
    Command("loop", "Loop the range or event, or stop looping"),
    None,
    Command("previous_frame", "Previous frame", "Left ,", symbol="back", repeats=True),
    Command("next_frame", "Next frame", "Right .", symbol="forward", repeats=True),
    Command("second_back", "One second back", "Shift+Left", repeats=True),
    Command("second_on", "One second forward", "Shift+Right", repeats=True),
    Command("previous_event", "Previous event", "Up", symbol="previous", repeats=True),
    Command("next_event", "Next event", "Down", symbol="next", repeats=True),
    Command("first_frame", "First frame", "Home"),
    Command("last_frame", "Last frame", "End"),
    Command("go_to", "Go to a time or frame", "Ctrl+G"),
    Command("last_edit", "Go to the last edit"),
])

VIEW_MENU = Menu("View", [
    Command("clock_time", "Show clock time instead of elapsed time", checkable=True),
    None,
    Command("zoom_in", "Zoom the timeline in", "+ =", repeats=True),
    Command("zoom_out", "Zoom the timeline out", "-", repeats=True),
    Command("zoom_here", "Zoom the timeline to the range or event", "F"),
    Command("zoom_all", "Zoom the timeline out to the whole drive"),
    Menu("Lanes", group="lanes"),
    None,
    Menu("Video", [
        Command("zoom_face", "Zoom to the face and follow it, or zoom out", "Z"),
        Command("zoom_video_in", "Zoom the video in"),
        Command("zoom_video_out", "Zoom the video out"),
        Command("fit_video", "Show the whole frame"),
        None,
        Command("adjust_picture", "Adjust the brightness and contrast", checkable=True),
        Command("reset_tone", "Show the picture as recorded"),
        Command("overlays", "Outline the eyelids", checkable=True),
    ]),
    Menu("Cameras", group="cameras"),
    None,
    Command("notices", "Show the dismissed notices again"),
    Menu("Side panel", group="side_panels"),
    Menu("Layout", [
        Command("show_queue_panel", "Show the queue", checkable=True),
        Command("show_eyes_panel", "Show the large eyes", checkable=True),
        Command("show_timeline_panel", "Show the timeline", checkable=True),
        Command("show_drive_panel", "Show the whole drive", checkable=True),
        None,
        Command("unlock_panels", "Unlock the panels, to move them", checkable=True),
        Command("reset_layout", "Reset the layout"),
    ]),
    Command("full_screen", "Enter or leave full screen"),
])

REVIEW_MENU = Menu("Review", [
    Menu("Rate sleepiness", [
        *(Command(f"rate_{level}", f"Rate ORS {level}: {description.lower()}", f"Ctrl+{level}")
          for level, description in LEVEL_DESCRIPTIONS[RatingScale.ORS].items()),
        Command("next_unrated", "Go to the next period to rate", "Y"),
        Command("remove_ors", "Remove the ORS rating here"),
        Command("rating_interval", "Set the rating interval…"),
        None,
        Command("enter_kss", "Enter a KSS rating given here"),
        Command("remove_kss", "Remove the KSS rating here"),
    ]),
    Command("explain_ors", "Explain the ORS here"),
    None,
    Command("write_note", "Write a note", "T"),
    Command("notes", "Browse the notes"),
    Command("conclusion", "Write the conclusion…"),
    Command("history", "Browse the history"),
    None,
    Command("driver_id", "Set the driver id…", symbol="driver", caption="Driver id"),
    Command("clock", "Confirm or set the clock time…"),
    Command("trim", "Trim the drive…"),
    Menu("Fix the recording", [
        Command("rotate_right", "Turn the picture right"),
        Command("rotate_left", "Turn the picture left"),
        Command("choose_stream", "Choose the driver's stream…"),
        Command("frame_rate", "Set the frame rate…"),
    ]),
    Command("thresholds", "Define microsleeps and PERCLOS"),
    Command("reviewer_name", "Set your name…"),
    None,
    Menu("Second opinions", [
        Command("judge_blind", "Judge the microsleeps blind…"),
        Command("rate_blind", "Rate ORS blind…"),
        Command("blind", "Label eye states blind, or stop working blind", checkable=True),
        Command("rest_open", "Blind: label the rest of the range open", "A"),
        None,
        Command("agreement", "Show the agreement"),
        Command("next_disagreement", "Next disagreement"),
        Command("keep_first", "Settle as the first reviewer has it"),
        Command("take_second", "Settle as the second reviewer has it"),
    ]),
])

ANALYSIS_MENU = Menu("Analysis", [
    Command("rerun", "Re-run the classifiers", "Ctrl+R", symbol="again", caption="Re-run"),
    Command("previous_change", "Previous change of the re-run", repeats=True),
    Command("next_change", "Next change of the re-run", repeats=True),
    Command("go_back", "Go back to before the re-run", symbol="undo", caption="Go back"),
    None,
    Command("choose_driver", "Choose the driver"),
    Command("automatic_driver", "Choose the driver automatically"),
    Command("models", "Choose the classifier…"),
    None,
    Command("analyse", "Resume the analysis"),
    Command("measure_again", "Measure again what an earlier Lidwatch analysed"),
    Command("cancel", "Cancel the latest background job"),
    None,
    Menu("Advanced", [
        Command("fully_open", "Mark the eyes as fully open here"),
        Command("clear_fully_open", "Clear the fully open marks"),
        Command("retrain", "Retrain from my corrections…"),
        None,
        Command("train", "Train a model on my drivers…"),
        Command("predictors", "Choose the sleepiness models…"),
        Command("predictors_as_before", "Use the sleepiness models last chosen"),
        Command("ors_estimate", "Go back to the ORS estimate"),
    ]),
])

STUDY_MENU = Menu("Study", [
    Command("show_study", "Go back to the study", symbol="study", caption="Study"),
    Command("study_lists", "Show the study's next tab"),
    Command("review_all", "Review the listed drives in one queue",
            symbol="tick", caption="Review all"),
    Command("next_drive", "Open the next drive to review"),
    None,
    Command("study_overview", "Show the overview"),
    Command("study_validate", "Score the warning system"),
    Command("scoring_settings", "Change the numbers of the scoring…"),
    Command("study_attributes", "Show the attributes of drivers and drives"),
    Command("import_attributes", "Import a table of attributes…"),
    Command("import_ratings_log", "Import a ratings log for all drives…"),
    None,
    Command("analyse_all", "Analyse every listed drive that needs it",
            symbol="play", caption="Analyse all"),
    Command("analyse_selected", "Analyse the selected drives",
            symbol="add", caption="Analyse selected"),
    Command("unqueue", "Cancel the analysis of the selected drives"),
])

HELP_MENU = Menu("Help", [
    Command("search", "Search for a command…", "Ctrl+K", symbol="search", caption="Search"),
    Command("keys", "Show the keys", "? F1", symbol="keys"),
])

REVIEW_TOOLBAR = [
    "open", "undo", "redo", None,
    "rerun", None,
    "export_report", "export_clips", "export_tables", None,
    "search", "keys",
]
SIDE_PANEL_BUTTONS = "side_ratings", "side_notes"
STUDY_TOOLBAR = [
    "open", "open_study", None,
    "review_all", "driver_id", None,
    "analyse_all", "analyse_selected", None,
    "export_report", "export_clips", "export_tables", None,
    "search", "keys",
]

MENUS = (
    FILE_MENU, EDIT_MENU, QUEUE_MENU, PLAYBACK_MENU, VIEW_MENU, REVIEW_MENU, ANALYSIS_MENU,
    STUDY_MENU, HELP_MENU,
)
# fmt: on

COMMANDS = {item.id: item for menu in MENUS for _, item in menu.walk() if isinstance(item, Command)}
