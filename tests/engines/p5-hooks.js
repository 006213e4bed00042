import p5 from "p5-bundles/p5.esm.js";

const sketch = new Promise((ready) => {
  new p5((own) => {
    own.setup = () => {
      own.createCanvas(4, 4, own.WEBGL);
      own.noLoop();
      ready(own);
    };
  });
});
// p5 exports no way to wrap a shader as it wraps its own, so this takes the start of one of those.
const head = (text) => text.match(/^[^]*?vec4 getTexture[^}]*}\n/)[0];
export const scope = {};
export async function compile({ vertexSource, fragmentSource }) {
  const own = await sketch;
  const { _vertSrc, _fragSrc } = own.baseMaterialShader();
  own.createShader(head(_vertSrc) + vertexSource, head(_fragSrc) + fragmentSource).init();
}
