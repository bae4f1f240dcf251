# What `kiln schema --manifest` prints. engine/plugin reads manifests, and checks more than a schema can.
$schema: http://json-schema.org/draft-07/schema#
title: Kiln plugin manifest
type: object
required: [name, ops]
additionalProperties: false
properties:
  format: {description: The version of the manifest format., enum: [1], default: 1}
  name: {description: Pipelines call an operation NAME.OP., type: string, pattern: &dashed "^[A-Za-z_][A-Za-z0-9_-]*$"}
  version: {description: The plugin's version., type: [string, number]}
  summary: &summary {description: One line for `kiln ops` and the reference pages., type: [string, "null"]}
  library: {description: "The shared library's file name, for operations with host code.", type: string}
  ops:
    description: Operations by name. Each may be the path of a YAML file in the plugin.
    type: object
    propertyNames: {pattern: *dashed}
    additionalProperties: {$ref: "#/definitions/operation"}
  jobs:
    description: Kernel jobs by name, for operations with host code. Each may be the path of a YAML file in the plugin.
    type: [object, "null"]
    propertyNames: &identifier {pattern: "^([A-Za-z_][A-Za-z0-9_]*|<<)$"} # Editors show a merge key to this too.
    additionalProperties: {$ref: "#/definitions/job"}

definitions:
  dtype:
    enum: [bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64, float16, float32, float64, complex64,
           complex128, integer, floating, real]
  type:
    enum: [bool, int32, int64, float32, float64, string, dtype, input_path, output_path, any, list(bool), list(int32),
           list(int64), list(float32), list(float64), list(string), list(input_path), list(output_path), list(any)]
  expression: &expression {type: &scalar [string, number, boolean]}
  expressions: &expressions {type: [string, number, boolean, array, "null"], items: *expression}
  macro_set: {type: object, additionalProperties: {type: *scalar}}

  input:
    type: [object, "null"]
    additionalProperties: false
    properties:
      <<: &port
        summary: *summary
        dtype:
          description: The element type, or a list of those that are taken; any if unset.
          anyOf: [$ref: "#/definitions/dtype", {type: array, items: {$ref: "#/definitions/dtype"}}]
        rank:
          description: The number of axes, or a list of those that are taken; any if unset.
          type: [integer, array]
          minimum: 0
          items: {type: integer, minimum: 0}
        optional: {description: Whether it may stay unconnected., type: boolean}
        memory: {description: "With host code: where the array lies.", enum: [host, device]}
        ragged: {description: "With host code: a run of lists, each of any number of rows.", type: boolean}
      from:
        description: OP or OP.OUTPUT of an operation above, which makes this input unless the pipeline connects it.
        type: string
      unless: {description: "Beside `from` and `optional`: a parameter that makes the input needless.", type: string}
      when: {description: "Beside `from` and `optional`: an expression of the parameters, without which the input is needless.", type: string}

  output:
    type: [object, "null"]
    additionalProperties: false
    properties:
      <<: *port
      like: {description: "Without host code: the input whose shape, type and axes it has.", type: string}
      shape: {<<: *expressions, description: "Without host code: an expression for the size of each axis."}
      zeroed: {description: "Without host code: clears it before the launch.", type: boolean}
      partial: {description: "With host code: part of it may stay unwritten, so checks fill it with zeros beforehand.", type: boolean}

  parameter: # Its `type` may come from an included file.
    type: object
    additionalProperties: false
    properties:
      type:
        description: Its type, or a list of types, of which the first that fits is taken.
        anyOf: [$ref: "#/definitions/type", {type: array, items: {$ref: "#/definitions/type"}}]
      summary: *summary
      unit: {description: "What it is measured in, such as pixels.", type: string}
      min: {description: The lowest value allowed., type: number}
      max: {description: The highest value allowed., type: number}
      length: {description: The number of items of a list., type: integer, minimum: 1}
      endings: {description: "How a path may end, such as .png.", type: [string, array], items: {type: string}}
      choices: {<<: *expressions, description: "The words that a string may be, or that are taken besides other types."}
      default: {description: Its value where a step gives none.}
      optional: {description: Whether it may have no value. With neither this nor a default it is required., type: boolean}

  macro:
    type: object
    required: [values]
    additionalProperties: false
    properties:
      values: {<<: *expressions, description: "All integers, booleans, numbers or words."}
      default: {description: One of the values; the first if unset., type: *scalar}
      summary: *summary

  kernel:
    type: object
    required: &kernel_needs [source, entry, block, grid]
    additionalProperties: false
    properties: &kernel
      summary: *summary
      source: {description: "The kernel's file, relative to the plugin.", type: string}
      entry: {description: Its extern "C" __global__ function., type: string, <<: *identifier}
      args: {<<: *expressions, description: "The function's arguments: ports, parameters or expressions."}
      macros:
        description: What varies the kernel, by name.
        type: [object, "null"]
        propertyNames: *identifier
        additionalProperties: {$ref: "#/definitions/macro"}
      let:
        description: Names for expressions. Without host code, one in capitals is also a macro, made of parameters.
        type: object
        additionalProperties: *expression
      constraints: {<<: *expressions, description: Expressions that every variant must meet.}
      block: {<<: *expressions, minItems: 1, maxItems: 3, description: The threads of a block along each dimension.}
      grid: {<<: *expressions, minItems: 1, maxItems: 3, description: The blocks along each dimension.}
      shared_bytes: {<<: *expression, description: The dynamic shared memory of a block.}
      accuracy:
        description: The accuracy class, or an expression that gives one.
        default: exact
        anyOf: [enum: [exact, standard, fast], {type: string, pattern: "'"}]
      tolerance: {<<: *expression, description: The relative L2 error allowed against the reference variant.}
      verify: {description: How variants are compared., enum: [l2, bitwise, statistical], default: l2}
      requires:
        description: Where this is not met, the kernel is passed over.
        type: object
        additionalProperties: false
        properties:
          backend: {enum: [cpu, cuda]}
          arch: {description: "sm_80 for that or later, sm_90a for that alone.", type: string, pattern: "^sm_[0-9]+a?$"}

  job:
    type: [object, string]
    additionalProperties: false
    properties:
      <<: *kernel
      kernels: &kernels
        description: Algorithms by name, among which the macro KERNEL picks.
        type: object
        minProperties: 1
        propertyNames: *identifier
        additionalProperties: {$ref: "#/definitions/kernel"}
      shipped: &shipped
        description: For a target (sm_90, cuda or cpu), macro sets in order of preference. Each may have a `when`.
        type: [object, "null"]
        propertyNames: {pattern: "^(cpu|cuda|sm_[0-9]+)$"}
        additionalProperties:
          anyOf: [$ref: "#/definitions/macro_set", {type: array, items: {$ref: "#/definitions/macro_set"}}]
      reference: &reference
        description: The macros of the variant that others are checked against.
        allOf: [$ref: "#/definitions/macro_set"]
      work: &work
        description: What one launch does; `kiln tune` shows it as throughput.
        type: object
        required: [amount, unit]
        additionalProperties: false
        properties: {amount: *expression, unit: {type: string}}
    if: {required: [kernels]}
    else: {required: *kernel_needs}

  operation:
    type: [object, string]
    additionalProperties: false
    properties:
      summary: *summary
      description: {description: Any further text., type: [string, "null"]}
      include:
        description: YAML files in the plugin whose inputs, outputs, params and jobs it has too.
        type: [string, array]
        items: {type: string}
      inputs:
        description: Ports by name. The first is the default connection.
        type: [object, "null"]
        propertyNames: *identifier
        additionalProperties: {$ref: "#/definitions/input"}
      outputs:
        description: Ports by name. The first is the default connection.
        type: [object, "null"]
        propertyNames: *identifier
        additionalProperties: {$ref: "#/definitions/output"}
      params:
        description: Parameters by name.
        type: [object, "null"]
        propertyNames: *identifier
        additionalProperties: {$ref: "#/definitions/parameter"}
      element: {<<: *expression, description: "A C++ expression of the inputs and parameters, for one element."}
      element_wise: {description: "With host code: the plan gives the expression for one element.", type: boolean}
      header: {description: A file of device functions for the element's expression to call., type: string}
      kernel:
        description: The one launch of an operation without host code.
        type: object
        allOf: [$ref: "#/definitions/job"]
      kernels: *kernels
      shipped: *shipped
      reference: *reference
      work: *work
      split:
        description: "Without host code: `any`, or the axes along which the work can be cut, by index or name."
        type: [string, integer, array]
        items: {type: [string, integer]}
        examples: [any]
      halo: {<<: *expression, description: "Beside `split`: how far along that axis the kernel reads from an element."}
      jobs: {<<: *expressions, description: "With host code: the jobs that it may launch."}
    if: {required: [include]}
    else: {properties: {params: {additionalProperties: {required: [type]}}}}
