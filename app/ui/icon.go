package ui

// Icon draws a 16px line icon in the colour of its text. It is decoration:
// the control around it carries the name.
func Icon(name string) Node {
	return SVG("svg", "class", "icon", "viewBox", "0 0 16 16", "aria-hidden", true).Body(SVG("path", "d", iconPath(name)))
}

func iconPath(name string) string {
	switch name {
	case "berg":
		return "M1 7h14M4 7l3-5.5 2 2.5 1-1 2 4M3 7l2 4.5 3 3.5 3.5-3L13 7"
	case "down":
		return "M4.5 6.5 8 10l3.5-3.5"
	case "up":
		return "M4.5 9.5 8 6l3.5 3.5"
	case "left":
		return "M9.5 4.5 6 8l3.5 3.5"
	case "right":
		return "M6.5 4.5 10 8l-3.5 3.5"
	case "close":
		return "m4 4 8 8m0-8-8 8"
	case "check":
		return "m3.5 8.5 3 3 6-7"
	case "menu":
		return "M2.5 4h11M2.5 8h11M2.5 12h11"
	case "search":
		return "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9M10.3 10.3 14 14"
	case "filter":
		return "M2 4h12M4.5 8h7M6.5 12h3"
	case "copy":
		return "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1"
	case "link":
		return "m6 10 4-4M7 4.5l1-1a3.18 3.18 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.18 3.18 0 0 1 3.5 8l1-1"
	case "share":
		return "M8 10V2M5 4.5 8 2l3 2.5M3 8v5.5h10V8"
	case "download":
		return "M8 2v8M5 7.5l3 2.5 3-2.5M3 13.5h10"
	case "branch":
		return "M4.5 2v12M4.5 11c0-3 7-1.5 7-5.5M11.5 2.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3"
	case "tag":
		return "M2.5 2.5H8l5.5 5.5L8 13.5 2.5 8zM5.4 5.5h.2"
	case "commit":
		return "M1.5 8h4m5 0h4M8 5.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5"
	case "clock":
		return "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 4.5V8l2.5 1.5"
	case "table":
		return "M2.5 3.5h11v9h-11zM2.5 6.5h11M6.5 6.5v6"
	case "columns":
		return "M2.5 3.5h11v9h-11zM6.2 3.5v9M9.8 3.5v9"
	case "folder":
		return "M2 3.5h4.5L8 5h6v7.5H2z"
	case "file":
		return "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5"
	case "undo":
		return "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H6.5"
	case "warning":
		return "M8 2 1.5 13.5h13zM8 6.5v3M8 11.4v.2"
	case "info":
		return "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M8 7.5V11M8 5.2v.2"
	case "settings":
		return "M2 5h6m3 0h3M2 11h3m3 0h6M9.5 3.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3M6.5 9.5a1.5 1.5 0 1 0 0 3 1.5 1.5 0 0 0 0-3"
	}
	return ""
}
