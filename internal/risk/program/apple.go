package program

import (
	"tyba/internal/risk/effect"
)

// apple holds the tools for Swift and Xcode.
func apple() table {
	return table{
		"swift":  buildTool(nil),
		"swiftc": tool(`LONG -o> -load-plugin-executable! -load-plugin-library! -tools-directory! -driver-use-frontend-path!`),
		"xcodebuild": given("-downloadPlatform -downloadAllPlatforms -runFirstLaunch -license", effect.Machine,
			given("-exportNotarizedApp -allowProvisioningUpdates -allowProvisioningDeviceRegistration", effect.Publish, tool(`LONG`))),
		"xcrun":    unless(`(?:--sdk \w+ )?(--show-sdk-[a-z-]+|--find|-f)`+operands, launcher(`LONG -sdk= -toolchain=`)),
		"tuist":    verbs(``, table{"generate build test install graph clean": tool(``), "auth share": always(effect.Network)}),
		"carthage": verbs(``, table{"bootstrap build": tool(``), "update": alone(effect.Dependencies, ``)}),
		"pod": verbs(``, table{
			"install update": installer("pod", ``), "outdated list search": alone(effect.Query, ``), "trunk": always(effect.Publish),
		}),
		"altool notarytool": always(effect.Publish),
		"swiftlint swiftformat swift-format swiftgen sourcery periphery xcodegen xcbeautify xcpretty xcresulttool xccov": tool(``),
	}
}
