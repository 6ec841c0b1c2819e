;; self: this
;; super: super
;; builtin: console.* Array.* Boolean Date.* Error JSON.* Map Math.* Number.* Object.* Promise.*
;; builtin: RegExp Set String.* Symbol.* TypeError clearTimeout parseFloat parseInt setTimeout
;; builtin: import require describe.* it.* test.* after afterAll afterEach before beforeAll beforeEach
;; builtin: .catch .filter .forEach .join .map .push .replace .slice .split .then .toString .trim
;; helper: jest vi sinon chai t done .equal .eql .deepEqual .mockImplementation .mockReturnValue
;; helper: .toBe* .toContain* .toEqual .toHave* .toMatch* .toStrictEqual .toThrow*

(call_expression
  function: [(identifier) (member_expression) (call_expression)] @_runner
  arguments: (arguments . [(string) (template_string)] @name [(arrow_function) (function_expression)])
  (#match? @_runner "^(it|test|specify)([.](only|skip|concurrent|serial))*($|[.]each\\b)")) @test.top
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @function
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(variable_declarator name: (identifier) @name value: (class)) @class
(class name: (_) @name) @class.top
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression) (generator_function)]) @function
(assignment_expression
  left: (member_expression
    object: (member_expression object: (identifier) @owner property: (_) @_prototype)
    property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]
  (#eq? @_prototype "prototype")) @method
(assignment_expression
  left: (member_expression object: (_) @_exports property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]
  (#any-of? @_exports "exports" "module.exports")) @function
(assignment_expression
  left: (member_expression) @_exports
  right: (function_expression name: (_) @name)
  (#eq? @_exports "module.exports")) @function
(program (expression_statement (assignment_expression
  left: (member_expression object: (identifier) @owner property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function)]
  (#not-eq? @owner "module")) @method))
(field_definition property: (_) @name value: [(arrow_function) (function_expression) (generator_function)]) @method ; if javascript
(field_definition "static" property: (_) @name (#match? @name "^[A-Z][A-Z0-9_]*$")) @constant ; if javascript
(export_statement (lexical_declaration "const" (variable_declarator name: (identifier) @name) @constant))
(program (lexical_declaration "const" (variable_declarator
  name: (identifier) @name value: (_) @_value
  (#not-match? @_value "^(require|await import)[(]")) @constant))

(import_statement source: (_) @imports.path)
(export_statement source: (_) @imports.path)
(call_expression function: (import) arguments: (arguments . (string) @imports.path))
(call_expression
  function: (identifier) @_require arguments: (arguments . (string) @imports.path)
  (#eq? @_require "require"))
(import_specifier name: (identifier) @real alias: (_) @alias (#not-eq? @real "default"))
(variable_declarator
  name: (object_pattern (pair_pattern key: (property_identifier) @real value: (identifier) @alias))
  value: (call_expression function: (identifier) @_require)
  (#eq? @_require "require"))
(import_clause) @ignored

(class_heritage (expression) @extends) ; if javascript
(decorator [(identifier) @uses (member_expression) @uses (call_expression function: (_) @uses)])
(call_expression function: (_) @calls)
(new_expression constructor: (_) @calls)
(jsx_opening_element name: (_) @calls (#match? @calls "^[A-Z]")) ; if javascript tsx
(jsx_self_closing_element name: (_) @calls (#match? @calls "^[A-Z]")) ; if javascript tsx
