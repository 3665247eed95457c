module orchestrator

go 1.25
