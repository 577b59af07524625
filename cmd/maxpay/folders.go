package main

import (
	"path/filepath"
	"runtime"
)

// stateFolder is where this user's journal is kept. On Windows it is not the
// roaming folder, which may be on the network, where SQLite's locks do not hold.
func stateFolder(env func(string) string) (path string, found bool) {
	return userFolder(env, "LOCALAPPDATA", "XDG_STATE_HOME", ".local/state")
}

// userFolder follows the conventions of os.UserConfigDir, which knows no state
// folder and reads the process's variables instead of the program's.
func userFolder(env func(string) string, windowsVariable, xdgVariable, underHome string) (path string, found bool) {
	switch {
	case runtime.GOOS == "windows":
		path = env(windowsVariable)
	case runtime.GOOS == "darwin":
		path = filepath.Join(env("HOME"), "Library", "Application Support")
	case filepath.IsAbs(env(xdgVariable)):
		path = env(xdgVariable)
	default:
		path = filepath.Join(env("HOME"), underHome)
	}
	return filepath.Join(path, "maxpay"), filepath.IsAbs(path)
}

// configFolder is where this user's settings file is looked for.
func configFolder(env func(string) string) (path string, found bool) {
	return userFolder(env, "APPDATA", "XDG_CONFIG_HOME", ".config")
}
