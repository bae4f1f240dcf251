# The part of `kiln schema` that no plugin changes. The command adds the definitions accuracy_class, operation_name
# and step_of_operation, and those that they need.
$schema: http://json-schema.org/draft-07/schema#
title: Kiln pipeline
type: object
required: [steps]
additionalProperties: false
properties:
  version: {description: The version of the pipeline format., enum: [1, "1", null], default: 1}
  summary: {description: One line on what the pipeline does., type: [string, number, boolean, "null"]}
  vars:
    description: >-
      Variables with their defaults. ${name} uses one, and --set name=VALUE changes it. One that is null must be set,
      unless all that it feeds is optional.
    type: [object, "null"]
  macro_sets:
    description: Sets of macros by name, for the `macros` of steps.
    type: [object, "null"]
    additionalProperties: {type: [object, string, "null"], pattern: &variable '\$\{.+\}'}
  steps:
    description: The steps in order. Each takes the first output of the one before, unless `inputs` says otherwise.
    type: array
    minItems: 1
    items: {$ref: "#/definitions/step"}

definitions:
  step:
    type: [object, string]
    pattern: *variable
    patternErrorMessage: &no_step "Expected a step, which starts with `op:`."
    errorMessage: *no_step
    properties:
      op:
        description: The operation, as PLUGIN.OPERATION.
        anyOf:
          - $ref: "#/definitions/operation_name"
          - {type: string, pattern: *variable, patternErrorMessage: Unknown operation; `kiln ops` lists them.}
          - {type: object, allOf: [$ref: "#/definitions/choice"]}
      id:
        description: The step's name in `inputs`, messages and reports; by default the operation's.
        type: [string, number, object]
        pattern: ^[^.]+$
        patternErrorMessage: An id is text without a dot.
        allOf: [$ref: "#/definitions/choice"]
      inputs: {description: "For each input port, STEP_ID or STEP_ID.PORT of an earlier step, or a list of these."}
      when:
        description: Drops the step if this is null or false. A list is true if any entry is.
        allOf: [$ref: "#/definitions/condition"]
      unless:
        description: Drops the step unless this is null or false. A list is true if any entry is.
        allOf: [$ref: "#/definitions/condition"]
      if_used:
        description: If true, drops the step when no other takes its outputs.
        allOf: [$ref: "#/definitions/condition"]
      macros: {description: "Pins macros: a mapping, the name of a set, or the path of a set's file."}
      accuracy:
        description: The least accuracy class allowed. `exact` is within 1e-4 of float64, and `standard` within 3e-3.
        default: standard
        allOf: [$ref: "#/definitions/accuracy_class"]
      sweep:
        description: >-
          For a parameter, the values to run with, giving one output for each. For a macro, the values that
          `kiln tune` tries.
    if: {type: object, required: [if], not: {required: [op]}}
    then:
      properties: {then: {$ref: "#/definitions/step"}, else: {$ref: "#/definitions/step"}}
      allOf: [$ref: "#/definitions/choice"]
    else:
      required: [op]
      allOf: [$ref: "#/definitions/step_of_operation"]

  condition: {type: [boolean, string, number, array, object, "null"]}

  # Says nothing of a value that is no mapping.
  choice:
    minProperties: 1
    additionalProperties: false
    dependencies: {then: [if], else: [if]}
    properties:
      if: {doNotSuggest: true, allOf: [$ref: "#/definitions/condition"]}
      then: {doNotSuggest: true}
      else: {doNotSuggest: true}

  source:
    type: [string, number, array, object, "null"]
    items: {$ref: "#/definitions/source"}
    allOf: [$ref: "#/definitions/choice"]
