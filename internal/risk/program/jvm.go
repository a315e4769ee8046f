package program

import (
	"strings"

	"tyba/internal/risk/effect"
	"tyba/internal/risk/hole"
)

// fetchingGoals matches Maven's goals that change dependencies, or that name a plugin which the project does not list.
const fetchingGoals = ` (versions:(use|update|set)|dependency:(get|copy|unpack|purge)\b|archetype:|wrapper:|[\w.-]+:[\w.-]+:\S)`

func jvm() table {
	return table{
		"mvn mvnw mvnd":  named("mvn", unusualIf(fetchingGoals, given("-Dexec.executable -Dexec.args -Dmaven.ext.class.path -DargLine -Djvm", effect.Arbitrary, tasks(`LONG -pl= -P= -T= -D= -rf= -f& -s& -projects= -file& -settings&`)))),
		"gradle gradlew": named("gradle", tasks(`-DPx= -p@ -Ib! --tests= --exclude-task= --console= --args= --configuration= --dependency= --warning-mode= --project-dir@ --init-script! --scan$`)),
		"sbt sbtn":       sbt,
		"mill ant lein":  tasks(``),
		"java":           java,
		"javac kotlinc scalac javadoc javap jdeps":                                                 tool(`LONG -d> -processor! -processorpath! -doclet! -docletpath!`),
		"ktlint ktfmt detekt scalafmt scalafix google-java-format checkstyle pmd clj-kondo cljfmt": tool(``),
		"scala-cli": verbs(``, table{"compile test run fmt package doc clean": tool(`-e! --execute-script! --scala-snippet! --dep% --dependency%`), "publish": always(effect.Publish), ". *": opaque}),
	}
}

// sbt takes a task and its arguments as one word.
func sbt(c *call) {
	a := c.lenient(`LONG`)
	for i, line := range a.operands {
		if task, _, _ := strings.Cut(line, " "); strings.HasSuffix(task, "testOnly") && !strings.ContainsAny(line, ";\n") && !hole.In(line) {
			a.operands[i] = task
		}
	}
	c.eachTask(a)
}

func java(c *call) {
	a := c.lenient(`LONG STOP -cp& -classpath& -class-path& -jar -p& -module-path&`)
	if strings.Contains(strings.Join(a.unknown, " "), "agent") || strings.Contains(strings.Join(a.unknown, " "), "-XX:On") {
		c.does(effect.Arbitrary)
	}
	if main := a.operand(0); a.has("-jar") || strings.HasSuffix(main, ".java") {
		c.execute(main, a.from(1))
	} else {
		c.task(main, a.from(1))
	}
}
