package advice

// SettleInChatView is a clause on a hold or a question, for a host that shows plans in its conversation.
const SettleInChatView = " (the user needs no command: they can do it in the plan's view in this chat, " +
	"which get_plan with plan_id shows again)"
