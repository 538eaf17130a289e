"""The colour of each eye state on a dark ground."""

from .states import EyeState

# Hues after Okabe and Ito, which stay apart under the common kinds of colour blindness.
STATE_COLOURS = {
    EyeState.OPEN: "#56b4e9",
    EyeState.PARTIAL: "#f0e442",
    EyeState.CLOSED: "#f0692a",
    EyeState.UNKNOWN: "#7d848d",
}
