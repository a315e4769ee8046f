// Package browsertest drives a real headless Chromium, through chromedp, as a
// person would: by mouse, finger and keyboard.
package browsertest
