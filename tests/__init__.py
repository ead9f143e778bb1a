import sys

# The environment variable that moves platformdirs' state folder.
STATE_VARIABLE = "WIN_PD_OVERRIDE_LOCAL_APPDATA" if sys.platform == "win32" else "XDG_STATE_HOME"
