"""The panels round the video. Each follows one session and draws what it holds."""
