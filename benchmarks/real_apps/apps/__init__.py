"""One module for each app.

`running(folder)` starts the app on made-up data and yields its screen. `stored(folder)` reads what the app
has saved, without the screen, and equals `WANTED` once the flow has done its task and nothing else.
"""

DEVELOPMENT = ("django", "streamlit", "datasette", "calc", "text_editor")
HELD_OUT = ("tiddlywiki", "keepassxc", "idle")
