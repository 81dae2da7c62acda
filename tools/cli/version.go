package cli

import "runtime/debug"

const modulePath = "github.com/btlua/btlua"

func version() string {
	build, _ := debug.ReadBuildInfo()
	return versionOf(build)
}

// versionOf gives btlua's own version, also where a game's module is the main one.
func versionOf(build *debug.BuildInfo) string {
	const unknown = "(development build)"
	if build == nil {
		return unknown
	}
	for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
		if module.Path != modulePath {
			continue
		}
		if module.Replace != nil {
			module = module.Replace
		}
		if module.Version != "" && module.Version != "(devel)" {
			return module.Version
		}
	}
	return unknown
}
