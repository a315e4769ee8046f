package program

import (
	"path"
	"slices"
	"strings"

	"tyba/internal/risk/effect"
)

// tyba does not look inside tasks, scripts or unknown programs, so it goes by what they are called.

var (
	destroysData = lazyRegexp(`(?i)(^|[^a-z])(db|database|schema|migrat\w+|ecto|prisma|flyway|liquibase)[-:._/]?(\w+[-:._])?` +
		`(drop|reset|wipe|fresh|refresh|purge|truncate\w*|nuke|destroy|clean|rollback|down|downgrade|undo|revert|redo|replant|dropall)($|[^a-z])|` +
		`(^|[^a-z])(drop|reset|wipe|nuke|purge|truncate|delete|clear|flush|recreate|rollback|revert|undo)[-:._]?(\w+[-:._])?` +
		`(db|databases?|tables|migrations?|prod|production)($|[^a-z])|^db:(schema|structure):load|^doctrine:fixtures:load`)
	rehearses = lazyRegexp(`Local$|(?i:[-:_](check|dry|lint|validate|verify))`)
	publishes = lazyRegexp(`^(.*:)?(deploy|publish)($|[-:_A-Z])|^release:(perform|prepare)|^hex\.publish|^(docker[-:]?[pP]ush|jib)$`)
	releases  = lazyRegexp(`^((do|cut|create|tag|npm|pypi|gh|github) )?(release|upload)( (to )?(patch|minor|major|prod|production|beta|alpha|canary|rc|npm|pypi|github))?$|` +
		`^(push|ship|promote) (to )?(prod|production|staging|release|images?|docker)$|^ship$`)
	wordInName = lazyRegexp(`[A-Z]+[a-z]*|[a-z]+`)
)

// wordsOf takes a name apart at punctuation and capitals.
func wordsOf(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(wordInName().FindAllString(name, 16), " ")))
}

func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(word, list) })
}

// harmOfWord returns the effect that a name plainly announces, or 0.
func harmOfWord(name string) effect.Kind {
	words := wordsOf(name)
	at := slices.IndexFunc(words, func(word string) bool {
		return among(word, "deploy redeploy undeploy publish unpublish destroy wipe nuke erase")
	})
	switch {
	case destroysData().MatchString(name):
		return effect.Destroy
	case rehearses().MatchString(name):
		return 0
	case publishes().MatchString(name):
		return effect.Publish
	case at < 0 || anyAmong(words[:at], "test check lint validate verify pre prepare can gen generate no skip"):
		return 0
	case among(words[at], "destroy wipe nuke erase"):
		return effect.Destroy
	}
	return effect.Publish
}

// harmOfTask is [harmOfWord] for the name of a task, where "release" is no mere mode of building.
func harmOfTask(name string) effect.Kind {
	if releases().MatchString(strings.Join(wordsOf(name), " ")) {
		return effect.Publish
	}
	return harmOfWord(name)
}

// HarmOfScript returns the effect that the name of a script announces, or 0.
func HarmOfScript(file string) effect.Kind {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if words := wordsOf(name); len(words) == 0 || words[0] == "test" || among(words[len(words)-1], "test spec") {
		return 0
	}
	return harmOfTask(name)
}

// chosenBy is a runner that is told its tasks by these flags or variables, in lists with commas.
func chosenBy(flags, variable string, r rule) rule {
	return func(c *call) {
		lists := c.valuesOf(flags)
		for _, arg := range c.args {
			// As in -erelease and -t:Publish. Words after the first may be further tasks.
			if len(arg) > 2 && among(arg[:2], flags) || len(lists) > 0 && isWord(arg) {
				lists = append(lists, strings.TrimPrefix(arg, "-"+arg[1:min(2, len(arg))]))
			}
		}
		for name, value := range c.Variables() {
			if name == variable {
				lists = append(lists, value)
			}
		}
		for task := range strings.FieldsFuncSeq(strings.Join(lists, ","), func(r rune) bool { return r == ',' || r == ' ' || r == ';' }) {
			if harm := harmOfTask(strings.TrimPrefix(task, ":")); harm != 0 {
				c.note(harm, c.name+" "+task)
			}
		}
		r(c)
	}
}

// judgeWords records the harm that the arguments of a task, a script or an unknown program announce.
func (c *call) judgeWords() {
	if anyAmong(wordsOf(c.name), "test tests spec lint check fmt format bench generate g make:migration") || c.says("--dry-run --help -h") {
		return
	}
	if c.migratesBack(aboutMigrations().MatchString(c.name)) {
		c.does(effect.Destroy)
	}
	words := slices.DeleteFunc(slices.Clone(c.args[:min(len(c.args), 3)]), func(arg string) bool {
		return !isWord(arg) || arg != strings.ToLower(arg) && arg[0] < 'a'
	})
	for _, word := range append(words, c.valuesOf("--target --targets --task -t --bin -Target")...) {
		if harm := harmOfWord(word); harm != 0 && !strings.ContainsAny(word, " /.") {
			c.note(harm, c.name+" "+word)
		}
	}
}

var aboutMigrations = lazyRegexp(`(?i)migrat|(^|[^a-z])(db|database|goose|phinx|aerich|yoyo|sqitch|tern)($|[^a-z])`)

// migratesBack recognises a migration whose direction or goal is an argument or a variable. Unless
// the command is about migrations as a whole, only what follows a word that says so counts.
func (c *call) migratesBack(isAbout bool) bool {
	for name, value := range c.Variables() {
		if isAbout && name == "VERSION" && strings.Trim(value, "0") == "" {
			return true
		}
	}
	previous := ""
	for _, arg := range c.args {
		flag, value, assigns := strings.Cut(arg, "=")
		if !assigns {
			flag, value = previous, arg
		}
		goesBack := among(strings.TrimLeft(value, "-"), "down downgrade rollback revert undo reset drop fresh wipe zero base first prev")
		toNothing := value != "" && strings.Trim(value, "0") == "" && (!assigns && !strings.HasPrefix(flag, "-") || namesGoal(flag))
		if isAbout && (goesBack && !assigns || toNothing) {
			return true
		}
		previous, isAbout = arg, isAbout || isWord(arg) && aboutMigrations().MatchString(arg)
	}
	return false
}

func namesGoal(flag string) bool {
	return among(strings.ToLower(strings.TrimLeft(flag, "-")), "version target to t m d destination migration revision")
}
