;; self: self cls
;; super: super
;; builtin: abs all any bool bytearray bytes callable cast chr classmethod complex dict dir divmod
;; builtin: enumerate filter float format frozenset getattr hasattr hash id int isinstance
;; builtin: issubclass iter len list map max min next object open ord print property range repr
;; builtin: reversed round set setattr slice sorted staticmethod str sum tuple type vars zip
;; builtin: None True False Any Annotated Callable ClassVar Dict Final Iterable Iterator List
;; builtin: Literal Mapping Optional Self Sequence Set Tuple Type Union typing.* TYPE_CHECKING
;; builtin: AttributeError KeyError NotImplementedError RuntimeError TypeError ValueError
;; builtin: .append .decode .encode .endswith .format .items .join .keys .lower .replace .split
;; builtin: .startswith .strip .values
; The scanner overruns its buffer at some 400 levels of indentation. A tab counts for eight.
;; fatal: \n(?:\x20{380}|\x20*+\t[\x20\t]{45})
;; helper: pytest mock mocker monkeypatch unittest patch Mock MagicMock AsyncMock .subTest .fail
;; helper: .skipTest .addCleanup

(decorated_definition
  (function_definition name: (_) @name (#match? @name "^test"))) @test.named
(decorated_definition (function_definition name: (_) @name)) @function
(decorated_definition (class_definition name: (_) @name)) @class
(function_definition name: (_) @name (#match? @name "^test")) @test.named
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @type
(assignment left: (identifier) @name (#match? @name "^_*[A-Z][A-Z0-9_]*$")) @constant

(import_statement name: (dotted_name) @imports)
(import_statement name: (aliased_import name: (_) @imports @real alias: (_) @alias))
(import_from_statement module_name: (_) @from name: (dotted_name) @imports)
(import_from_statement
  module_name: (_) @from name: (aliased_import name: (_) @imports alias: (_) @alias))
(import_from_statement module_name: (_) @imports (wildcard_import))
(future_import_statement "__future__" @from name: (dotted_name) @imports)

(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @extends))
(class_definition superclasses: (argument_list (keyword_argument value: (identifier) @uses)))
(decorator [(identifier) @uses (attribute) @uses (call function: (_) @uses)])
(typed_parameter type: (_) @uses.each)
(typed_default_parameter type: (_) @uses.each)
(function_definition return_type: (_) @uses.each)
(assignment type: (_) @uses.each)
(call function: (_) @calls)
