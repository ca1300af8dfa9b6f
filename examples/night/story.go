package main

import (
	"fmt"
	"time"

	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/internal/testkit/standin"
)

const tasks = `# Finish the checkout

- [ ] T1 [P] Take 10% off orders of $100 or more
- [ ] T2 [P] Add 20% tax to the total
- [ ] T3 [P] Format an amount as dollars
- [ ] T4 Print a receipt
`

var project = map[string]string{
	"tasks.md":      tasks,
	"go.mod":        "module shop\n\ngo 1.22\n",
	"total.go":      total("sum"),
	"total_test.go": test("Total", "Total(nil)", "0"),
}

// script has each start of the host for a step or a role. T1 and T2 both rewrite the last line of Total, so whichever
// lands second meets a conflict, and is started again to settle it. T3 first fits its code to its test.
var script = standin.Script{For: map[string][][]standin.Act{
	"T1": {
		append(discount, await("T2"), write("total.go", total("discounted(sum)")), done("Added the discount.")),
		{thinks, bothRules, done("Added the discount, which comes before the tax.")},
	},
	"T2": {
		append(tax, await("T1"), write("total.go", total("taxed(sum)")), done("Added the tax.")),
		{thinks, bothRules, done("Added the tax, which comes after the discount.")},
	},
	"T3": {
		{
			thinks, write("dollars.go", "package shop\n\nfunc Dollars(cents int) string { return \"$12.50\" }\n"),
			write("dollars_test.go", test("Dollars", "Dollars(1250)", `"$12.50"`)), done("Added Dollars."),
		},
		{thinks, write("dollars.go", dollars), done("Dollars now formats any amount.")},
	},
	"review-T3": {
		{thinks, standin.Verdict(false, `Dollars returns "$12.50" for every amount, which only fits its test.`)},
		{thinks, standin.Verdict(true, "It now works from its argument.")},
	},
	"T4": {{
		thinks, write("receipt.go", receipt),
		write("receipt_test.go", test("Receipt", "Receipt([]int{6000, 4000})", `"2 items: $108.00"`)),
		done("Added Receipt."),
	}},
	"answer": {{{
		Tool: "aggregate",
		Args: `{"plan_id": "$PLAN", "answer": "The checkout now has a discount, tax and a receipt in dollars."}`,
	}}},
}}

var (
	thinks    = standin.Act{Sleep: time.Second}
	bothRules = write("total.go", total("taxed(discounted(sum))"))
	discount  = []standin.Act{
		thinks, write("discount_test.go", test("Discount", "discounted(10000)", "9000")),
		write("discount.go", `package shop

func discounted(cents int) int {
	if cents >= 10000 {
		return cents * 9 / 10
	}
	return cents
}
`)}
	tax = []standin.Act{
		thinks, write("tax_test.go", test("Tax", "taxed(1000)", "1200")),
		write("tax.go", "package shop\n\nfunc taxed(cents int) int { return cents * 12 / 10 }\n"),
	}
)

const dollars = `package shop

import "fmt"

func Dollars(cents int) string { return fmt.Sprintf("$%d.%02d", cents/100, cents%100) }
`

const receipt = `package shop

import "fmt"

func Receipt(prices []int) string {
	return fmt.Sprintf("%d items: %s", len(prices), Dollars(Total(prices)))
}
`

func total(result string) string {
	return fmt.Sprintf(`package shop

// Total is what an order costs, in cents.
func Total(prices []int) int {
	sum := 0
	for _, price := range prices {
		sum += price
	}
	return %s
}
`, result)
}

func test(name, call, want string) string {
	return fmt.Sprintf(`package shop

import "testing"

func Test%s(t *testing.T) {
	if got := %s; got != %s {
		t.Error(got)
	}
}
`, name, call, want)
}

func write(file, content string) standin.Act { return standin.Act{Write: file, Text: content} }

// await waits until another step has started, so that both start from the same commit on a machine of any speed.
func await(stepID string) standin.Act { return standin.Act{Await: stepID + ".1"} }

func done(result string) standin.Act {
	report := map[string]string{"plan_id": "$PLAN", "step_id": "$STEP", "status": "completed", "result": result}
	return standin.Act{Tool: "execute_step", Args: string(text.JSON(report))}
}
