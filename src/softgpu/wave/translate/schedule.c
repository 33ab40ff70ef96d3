#include "schedule.h"

static struct plan *plan_of(struct schedule *schedule, const struct node *node)
{
	return &schedule->plans[node->id];
}

static bool is_computed(const struct node *node)
{
	return node->varying && node->op != IR_VGPR && node->op != IR_TABLE;
}

static bool is_view(const struct node *node)
{
	return node->op == IR_LOW || node->op == IR_HIGH || node->op == IR_AFTER;
}

/* IR_KEEP is an operation only for a register that the main loop overwrites. Others just go. */
static void find_levels(struct schedule *schedule, struct ir *ir)
{
	for (struct node *node = ir->nodes; node < ir->nodes + ir->node_count; node++) {
		struct plan *plan = plan_of(schedule, node);

		for (int i = 0; i < 3 && node->in[i]; i++) {
			struct node *in = node->in[i];
			u32 level;

			if (in->op == IR_KEEP && !plan_of(schedule, in->in[0])->overwritten)
				in = node->in[i] = in->in[0];
			level = plan_of(schedule, in)->level +
				(ir_is_reduction(node) ||
				 (reads_from_memory(node, i) && is_computed(in)));
			plan->level = MAX(plan->level, level);
		}
	}
}

static void need(struct schedule *schedule, struct node *node, bool early);

static void need_condition(struct schedule *schedule, struct node *condition, bool early)
{
	struct node *comparison = comparison_in(condition);

	need(schedule, comparison ? comparison->in[0] : condition, early);
	if (comparison)
		need(schedule, comparison->in[1], early);
}

/* What reads memory or a register must do so before the main loop can change it. */
static void need(struct schedule *schedule, struct node *node, bool early)
{
	struct plan *plan = plan_of(schedule, node);

	early |= node->varying || node->op == IR_LOAD_SCALAR || node->op == IR_SNAPSHOT ||
		 (node->op == IR_LANE && node->in[0]->op == IR_VGPR);
	if (plan->uses++ && plan->early >= early)
		return;
	plan->early = early;
	for (int i = 0; i < 3 && node->in[i]; i++) {
		struct plan *of_operand = plan_of(schedule, node->in[i]);

		if (i == 0 && !node->varying && (node->op == IR_SELECT || node->op == IR_EXPECT))
			need_condition(schedule, node->in[0], early);
		else
			need(schedule, node->in[i], early);
		if (!is_computed(node->in[i]))
			continue;
		of_operand->kept |= reads_from_memory(node, i) ||
				    (node->op == IR_STORE && i > 0 && node->immediate.pass);
		of_operand->kept_early |= reads_from_memory(node, i) && early;
	}
}

/* Depth first, so that few values are alive at once. */
static void visit(struct schedule *schedule, struct node *node, u32 loop)
{
	struct plan *plan = plan_of(schedule, node);

	if ((!is_computed(node) && !ir_is_reduction(node)) || ir_is_address(node))
		return;
	if (plan->loop) {
		plan->kept |= plan->loop != loop + 1;
		return;
	}
	plan->loop = loop + 1;
	for (int i = 0; i < 3 && node->in[i]; i++) {
		if (node->in[i]->varying && !reads_from_memory(node, i))
			visit(schedule, node->in[i], loop);
	}
	schedule->steps[schedule->step_count++] = node;
}

static void end_section(struct schedule *schedule)
{
	schedule->ends[schedule->section_count++] = schedule->step_count;
}

/* Takes the level of the early nodes that are to be added, or -1 for the others. */
static void add_uniform(struct schedule *schedule, struct ir *ir, int level)
{
	for (struct node *node = ir->nodes; node < ir->nodes + ir->node_count; node++) {
		const struct plan *plan = plan_of(schedule, node);

		if (plan->uses && !node->varying && node->op != IR_CONSTANT &&
		    node->op != IR_SET_FIELD && !is_view(node) && !ir_is_reduction(node) &&
		    level == (plan->early ? plan->level : -1))
			schedule->steps[schedule->step_count++] = node;
	}
	end_section(schedule);
}

static void add_values(struct schedule *schedule, struct ir *ir, u32 loop, bool is_main)
{
	for (struct node *node = ir->nodes; node < ir->nodes + ir->node_count; node++) {
		const struct plan *plan = plan_of(schedule, node);
		const bool is_due =
			ir_is_reduction(node)
				? plan->uses && (plan->early ? plan->level == loop + 1 : is_main)
				: (plan->kept_early ? plan->level == loop : plan->kept && is_main);

		if (is_due && !plan->loop)
			visit(schedule, node, loop);
		for (u32 id = plan->write; is_main && id && node->op != IR_SET_VGPR;
		     id = schedule->plans[id].write)
			visit(schedule, &ir->nodes[id], loop);
	}
}

/* All data is computed before the first store, since it may come from a load. */
static void add_stores(struct schedule *schedule, struct ir *ir, u32 loop, u32 pass)
{
	for (int round = 0; round < 2; round++) {
		for (u32 i = 0; i < ir->root_count; i++) {
			struct node *root = ir->roots[i];

			if (root->op == IR_STORE && root->immediate.pass == pass &&
			    (round || root->in[1]->varying))
				visit(schedule, round ? root : root->in[1], loop);
		}
	}
}

/* Returns the number of loops after the main one. */
static u32 mark_roots(struct schedule *schedule, struct ir *ir, struct node *taken)
{
	u32 passes = 0;

	for (u32 i = 0; i < ir->root_count; i++) {
		struct node *root = ir->roots[i];

		need(schedule, root, root->op != IR_SET_FIELD);
		if (root->op == IR_STORE)
			passes = MAX(passes, root->immediate.pass);
		if (root->op == IR_SET_VGPR) {
			plan_of(schedule, root)->write = plan_of(schedule, root->in[0])->write;
			plan_of(schedule, root->in[0])->write = root->id;
		}
	}
	if (taken)
		need_condition(schedule, taken, false);
	return passes;
}

void schedule_block(struct schedule *schedule, struct ir *ir, struct node *taken)
{
	u32 main_loop = 0, passes;

	schedule->section_count = schedule->step_count = 0;
	memset(schedule->plans, 0, ir->node_count * sizeof(*schedule->plans));
	for (u32 i = 0; i < ir->root_count; i++) {
		if (ir->roots[i]->op == IR_SET_VGPR)
			plan_of(schedule, ir->roots[i]->replaced)->overwritten = true;
	}
	find_levels(schedule, ir);
	passes = mark_roots(schedule, ir, taken);
	for (const struct plan *plan = schedule->plans; plan < schedule->plans + ir->node_count;
	     plan++)
		main_loop = MAX(main_loop, plan->early ? plan->level : 0u);

	for (u32 loop = 0; loop <= main_loop + passes; loop++) {
		if (loop <= main_loop) {
			add_uniform(schedule, ir, loop);
			add_values(schedule, ir, loop, loop == main_loop);
		} else {
			end_section(schedule);
		}
		if (loop >= main_loop)
			add_stores(schedule, ir, loop, loop - main_loop);
		end_section(schedule);
	}
	add_uniform(schedule, ir, -1);
}
